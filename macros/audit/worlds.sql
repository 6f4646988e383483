{# The inputs that time travel swaps. Every model between them and an audited one is rebuilt, unless it is exempt. #}
{% macro travelling_inputs() %}
    {{ return([
        'landmark__clock', 'landmark__input_events', 'landmark__input_attributes', 'landmark__input_episodes',
        'landmark__input_retractions', 'landmark__input_ends', 'landmark__input_identities', 'landmark__contacts', 'landmark__calendar',
        'landmark__task_watermarks', 'landmark__arrival_hours', 'landmark__input_watermarks',
    ]) }}
{% endmacro %}


{#
    The customers behind one group of comparable episodes for each task, at its newest snapshot that has one. Customers
    drawn one by one would seldom be each other's peers, and a standing that is NULL in both worlds proves nothing.
    There are enough for the half that stay open in the altered world to be a group too.
#}
{% macro sample_peers(min_peers) %}
    with ranked as (
        select task, as_of, peer_group, customer_id, md5(customer_id || episode_id || cast(now_at as string)) as lot
        from {{ ref('landmark__episode_activity') }} as activity
        cross join {{ ref('landmark__clock') }} as clock
        where peer_count >= {{ min_peers }}
    ),

    chosen as (
        select * from ranked qualify row_number() over (partition by task order by as_of desc, lot) = 1
    )

    select ranked.customer_id
    from ranked
    inner join chosen on ranked.task = chosen.task and ranked.as_of = chosen.as_of and ranked.peer_group = chosen.peer_group
    qualify row_number() over (partition by ranked.task order by ranked.lot) <= {{ 3 * min_peers }}
{% endmacro %}


{# Up to `size` customers, spread over the tasks and different every day, then some peers, with all that bears on them. #}
{% macro create_sample(size, min_peers=none) %}
    {% set customers, visitors = landmark.scratch('customers'), landmark.scratch('visitors') %}
    {% set events, identities = ref('landmark__input_events'), ref('landmark__input_identities') %}

    {% call landmark.create_scratch('customers') %}
        with members as (
            select distinct task, customer_id from {{ ref('landmark__spine') }}
        ),

        ranked as (
            select
                customer_id,
                row_number() over (partition by task order by md5(task || customer_id || cast(now_at as string))) as place
            from members
            cross join {{ ref('landmark__clock') }} as clock
        ),

        drawn as (
            select customer_id from ranked group by customer_id order by min(place), customer_id limit {{ size }}
        )

        select customer_id from drawn
        {%- if min_peers %}
        union
        select customer_id from ({{ landmark.sample_peers(min_peers) }}) as peers
        {%- endif %}
    {% endcall %}

    {# A visitor gets the outcomes of whoever they sign in as, and a return may match a line of any id of that customer. #}
    {% call landmark.create_scratch('visitors') %}
        with pairs as (
            select visitor_id, customer_id from {{ identities }}
            union
            select visitor_id, customer_id from {{ ref('landmark__links') }}
            union
            select visitor_id, customer_id from {{ ref('landmark__claims') }}
            union
            select visitor_id, customer_id from {{ events }} where visitor_id != customer_id
        ),

        ids_0 as (select customer_id as id from {{ customers }})
        {%- for found, known in [('customer_id', 'visitor_id'), ('visitor_id', 'customer_id'), ('visitor_id', 'customer_id')] %},
        {%- set ids = 'select id from ids_' ~ loop.index0 %}
        ids_{{ loop.index }} as ({{ ids }} union select {{ found }} from pairs where {{ known }} in ({{ ids }}))
        {%- endfor %}

        select id as visitor_id from ids_3
    {% endcall %}

    {% call landmark.create_scratch('events') %}
        with theirs as (
            select * from {{ events }} where coalesce(customer_id, visitor_id) in (select visitor_id from {{ visitors }})
        )

        select * from theirs where event_id is null
        union all
        -- A correction may move an event from one customer to another, so take every version.
        select * from {{ events }} where event_id in (select event_id from theirs)
    {% endcall %}
{% endmacro %}


{#
    The newest snapshot, then others at random, by turns: one that a line or an episode decided (kind 1), the end of an
    outcome window, where a label is due but not yet mature (2), and one on a grid (0).
#}
{% macro sample_cutoffs(count) %}
    {% set sql %}
        with snapshots as (
            select spine.as_of, tasks.decided, {{ landmark.label_end('spine.as_of') }} as label_end
            from {{ ref('landmark__spine') }} as spine
            inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
            where spine.customer_id in (select customer_id from {{ landmark.scratch('customers') }})
        ),

        moments as (
            select as_of, min(kind) as kind, md5(cast(as_of as string) || cast(max(now_at) as string)) as lot
            from (
                select as_of, case when decided = 'grid' then 0 else 1 end as kind from snapshots
                union all
                select label_end, 2 from snapshots
            ) as candidates
            inner join {{ ref('landmark__clock') }} as clock on as_of <= now_at
            group by as_of
        ),

        marked as (
            select *, row_number() over (order by kind, as_of desc) = 1 as is_newest from moments
        )

        select cast(as_of as string) as cutoff_at, kind = 1 as is_decision
        from (select *, row_number() over (partition by kind order by is_newest desc, lot) as turn from marked) as turns
        order by turn, kind
        limit {{ count }}
    {% endset %}
    {{ return(run_query(sql).rows | list) }}
{% endmacro %}


{#
    The sampled inputs in one of two worlds. `removed` has only what was known at the cut-off. `altered` keeps the
    rest with other values, and adds late arrivals, corrections and ties, so that a leak shows whatever the data.
    Events at the very cut-off are unknown too, unless they are what is being decided.
#}
{% macro world_inputs(world, cutoff) %}
    {% set at = "timestamp '" ~ cutoff.cutoff_at ~ "'" %}
    {% set just_after = landmark.from_micros(landmark.micros(at) ~ ' + 1') %}
    {% set sampled = 'in (select visitor_id from ' ~ landmark.scratch('visitors') ~ ')' %}
    {% set is_altered = world == 'altered' %}
    {% set event_columns = adapter.get_columns_in_relation(ref('landmark__input_events')) %}
    {% set episode_columns = adapter.get_columns_in_relation(ref('landmark__input_episodes')) %}

    {% set events %}
        with marked as (
            select
                *,
                available_at <= {{ at }} and (
                    event_time < {{ at }} or {{ landmark.literal(cutoff.is_decision) }}
                    {%- for id in ['event_id', 'order_id'] %}
                    or ({{ id }} is not null and min(case when available_at <= {{ at }} then event_time end)
                        over (partition by source_no, {{ id }}) < {{ at }})
                    {%- endfor %}
                ) as is_known
            from {{ landmark.scratch('events') }}
        ),

        recent as (
            select * from marked
            where is_known
            qualify row_number() over (partition by customer_id, visitor_id, event_type order by event_time desc) <= 3
        ),

        -- An outcome for each customer's newest mature window of each task, modelled on the dearest of its type.
        late_outcomes as (
            select
                marked.*, spine.customer_id as late_id, case when tasks.per is not null then spine.episode_id end as late_candidate,
                {{ landmark.from_micros(landmark.micros('windows.label_start') ~ ' + 1') }} as late_time
            from {{ ref('landmark__spine') }} as spine
            inner join {{ ref('landmark__label_windows') }} as windows on spine.task = windows.task and spine.as_of = windows.as_of
            inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
            inner join {{ ref('landmark__task_feeds') }} as task_feeds on spine.task = task_feeds.task
            inner join (
                select * from marked qualify row_number() over (partition by event_type order by value desc nulls last) = 1
            ) as marked on task_feeds.feed = marked.event_type
            where windows.matured_at <= {{ at }} and spine.customer_id {{ sampled }}
            qualify row_number() over (partition by spine.task, spine.customer_id, task_feeds.feed order by spine.as_of desc) = 1
        )

        select {{ landmark.replacing(event_columns, {}) }} from marked where is_known
        {%- if is_altered %}
        {%- set changed = {'value': 'value + 7', 'quantity': 'quantity + 1'} %}
        union all
        select {{ landmark.replacing(event_columns, changed) }} from marked where not is_known
        {%- set new = {'available_at': just_after, 'event_id': 'null', 'order_id': 'null'} %}
        {%- for origin, planted in [
            ('recent', {'available_at': just_after}),
            ('recent', new),
            ('recent', dict(new, item_id="item_id || '+'", category="category || '+'")),
            ('recent', dict(new, order_id='order_id', event_time=landmark.add_days('event_time', -7))),
            ('recent', dict(new, event_time=at, available_at=just_after if cutoff.is_decision else at)),
            ('late_outcomes', dict(
                new, customer_id='late_id', event_time='late_time', visitor_id='null', episode_id='null', item_id='late_candidate',
                category='coalesce(late_candidate, category)'
            )),
        ] %}
        union all
        select {{ landmark.replacing(event_columns, dict(changed, **planted)) }} from {{ origin }}
        {%- endfor %}
        {%- endif %}
    {% endset %}

    {% set retractions %}
        select source_no, event_id, available_at from {{ ref('landmark__input_retractions') }}
        where event_id in (select event_id from {{ landmark.scratch('events') }})
        {%- if is_altered %}
        union all
        select distinct source_no, event_id, {{ just_after }} from {{ landmark.scratch('events') }}
        where event_id is not null and {{ landmark.draw('event_id') }} < 0.5
        {%- else %} and available_at <= {{ at }}
        {%- endif %}
    {% endset %}

    {% set attributes %}
        select customer_id, attribute, value, valid_from, available_at from {{ ref('landmark__input_attributes') }}
        where customer_id {{ sampled }} {% if not is_altered %} and available_at <= {{ at }} {% else %}
        union all
        select distinct customer_id, attribute, null, {{ at }}, {{ just_after }} from {{ ref('landmark__input_attributes') }}
        where customer_id {{ sampled }} {% endif %}
    {% endset %}

    {# In the altered world half of the open episodes end at once. The others stay open, and so have later snapshots. #}
    {% set is_ended = 'case when end_available_at <= ' ~ at %}
    {% set is_planted = ' when ' ~ landmark.draw('customer_id', 'episode_id') ~ ' < 0.5 then ' %}
    {% set unknown_ends = {
        'ended_at': is_ended ~ ' then ended_at' ~ (is_planted ~ 'started_at' if is_altered else '') ~ ' end',
        'end_available_at': is_ended ~ ' then end_available_at' ~ (is_planted ~ just_after if is_altered else '') ~ ' end',
    } %}
    {% set episodes %}
        select {{ landmark.replacing(episode_columns, unknown_ends) }} from {{ ref('landmark__input_episodes') }}
        where customer_id {{ sampled }} {% if not is_altered %} and available_at <= {{ at }} {% endif %}
    {% endset %}

    {# In the altered world each end that was known is withdrawn, and has a renewal too. #}
    {% set end_columns = adapter.get_columns_in_relation(ref('landmark__input_ends')) %}
    {% set news = {'available_at': just_after, 'stated_at': just_after, 'ended_at': 'null', 'end_available_at': 'null', 'is_retraction': 'false'} %}
    {% set ends %}
        select {{ landmark.replacing(end_columns, unknown_ends) }} from {{ ref('landmark__input_ends') }} as ends
        where customer_id {{ sampled }} and {{ 'true' if is_altered else 'available_at <= ' ~ at }}
        {%- for planted in ([news, dict(news, episode_id="episode_id || '+'", started_at='ends.ended_at')] if is_altered else []) %}
        union all
        select {{ landmark.replacing(end_columns, planted) }} from {{ ref('landmark__input_ends') }} as ends
        where customer_id {{ sampled }} and ends.end_available_at <= {{ at }}
        {%- endfor %}
    {% endset %}

    {# In the altered world the ids merge in pairs, and each pair into a new one. Half of the old links stay, to make chains.
       That comes an hour on, so that the late rows first reach the ids that they were planted for. A third of the ids
       are left alone, or a leak that looks a customer up in a later snapshot would find nobody. #}
    {% set identities %}
        select visitor_id, customer_id, linked_at, available_at from {{ ref('landmark__input_identities') }}
        where visitor_id {{ sampled }} {% if not is_altered %} and available_at <= {{ at }} {% endif %}
        {%- if is_altered %}
        union all
        select
            visitor_id,
            coalesce(case when row_number() over by_id % 2 = 0 then lag(visitor_id) over by_id end, visitor_id || '+'),
            {{ at }}, {{ landmark.add_days(at, 1 / 24) }}
        from {{ landmark.scratch('visitors') }}
        where {{ landmark.draw('visitor_id') }}
            < case when visitor_id in (select visitor_id from {{ ref('landmark__links') }}) then 0.5 else 0.67 end
        window by_id as (order by visitor_id)
        {%- endif %}
    {% endset %}

    {% set contacts %}
        select * from {{ ref('landmark__contacts') }}
        where customer_id {{ sampled }} {% if not is_altered %} and event_time < {{ at }} {% endif %}
    {% endset %}

    {% set clock = 'select ' ~ (landmark.add_days('now_at', 1) if is_altered else at) ~ ' as now_at from ' ~ ref('landmark__clock') %}

    {# The altered world has one more snapshot, at its own clock: past any cut-off, however old a task's newest is. #}
    {% set calendar %}
        select task, as_of, is_on_grid, is_current from {{ ref('landmark__calendar') }}
        {%- if is_altered %}
        union all
        select task, ({{ clock }}), false, false from {{ ref('landmark__calendar') }} where is_current
        {%- else %}
        where as_of <= {{ at }}
        {%- endif %}
    {% endset %}

    {{ return(dict(
        landmark.feed_world(is_altered, at, just_after),
        landmark__clock=clock, landmark__calendar=calendar, landmark__input_events=events, landmark__input_attributes=attributes,
        landmark__input_episodes=episodes, landmark__input_identities=identities, landmark__contacts=contacts,
        landmark__input_retractions=retractions, landmark__input_ends=ends
    )) }}
{% endmacro %}


{# A select list of `columns`, with the expressions of `changes` in place of some. #}
{% macro replacing(columns, changes) %}
    {%- for column in columns -%}
        {% if column.name in changes %}cast({{ changes[column.name] }} as {{ column.dtype }}) as {% endif %}
        {{- adapter.quote(column.name) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{% endmacro %}
