{# Up to `size` customers, spread over the tasks and different every day, with all that bears on them. #}
{% macro create_sample(size) %}
    {% set customers, visitors = landmark.scratch('customers'), landmark.scratch('visitors') %}
    {% set events, identities = ref('landmark__input_events'), ref('landmark__input_identities') %}

    {% set sql %}
        with members as (
            select distinct task, customer_id from {{ ref('landmark__spine') }}
        ),

        ranked as (
            select
                customer_id,
                row_number() over (partition by task order by md5(task || customer_id || cast(now_at as string))) as place
            from members
            cross join {{ ref('landmark__clock') }} as clock
        )

        select customer_id from ranked group by customer_id order by min(place), customer_id limit {{ size }}
    {% endset %}
    {% do landmark.create_scratch('customers', sql) %}

    {% set sql %}
        select customer_id as visitor_id from {{ customers }}
        union
        select visitor_id from {{ identities }} where customer_id in (select customer_id from {{ customers }})
    {% endset %}
    {% do landmark.create_scratch('visitors', sql) %}

    {% set sql %}
        with theirs as (
            select * from {{ events }} where coalesce(customer_id, visitor_id) in (select visitor_id from {{ visitors }})
        )

        select * from theirs where event_id is null
        union all
        -- A correction may move an event from one customer to another, so take every version.
        select * from {{ events }} where event_id in (select event_id from theirs)
    {% endset %}
    {% do landmark.create_scratch('events', sql) %}
{% endmacro %}


{# The newest snapshot, then others at random: by turns one that a line or an episode decided, and one on a grid. #}
{% macro sample_cutoffs(count) %}
    {% set sql %}
        with moments as (
            select
                spine.as_of,
                bool_and(tasks.decided != 'grid') as is_decision,
                bool_or(spine.is_current and tasks.decided = 'grid') as is_current
            from {{ ref('landmark__spine') }} as spine
            inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
            where spine.customer_id in (select customer_id from {{ landmark.scratch('customers') }})
            group by spine.as_of
        ),

        ranked as (
            select
                moments.*,
                row_number() over (
                    partition by is_decision
                    order by case when is_current then as_of end desc nulls last, md5(cast(as_of as string) || cast(now_at as string))
                ) as place
            from moments
            cross join {{ ref('landmark__clock') }} as clock
        )

        select cast(as_of as string) as cutoff_at, is_decision from ranked order by place, is_decision limit {{ count }}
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
                    least(event_time, available_at) < {{ at }} or {{ landmark.literal(cutoff.is_decision) }}
                    or (event_id is not null and min(case when available_at <= {{ at }} then least(event_time, available_at) end)
                        over (partition by source_no, event_id) < {{ at }})
                ) as is_known
            from {{ landmark.scratch('events') }}
        ),

        recent as (
            select * from marked
            where is_known
            qualify row_number() over (partition by customer_id, visitor_id, event_type order by event_time desc) <= 3
        )

        select {{ landmark.replacing(event_columns, {}) }} from marked where is_known
        {%- if is_altered %}
        {%- set changed = {'value': 'value + 7', 'quantity': 'quantity + 1'} %}
        union all
        select {{ landmark.replacing(event_columns, changed) }} from marked where not is_known
        {%- for planted in [
            {'available_at': just_after},
            {'available_at': just_after, 'event_id': 'null', 'order_id': 'null'},
            {'available_at': just_after if cutoff.is_decision else at, 'event_time': at, 'event_id': 'null', 'order_id': 'null'},
        ] %}
        union all
        select {{ landmark.replacing(event_columns, dict(changed, **planted)) }} from recent
        {%- endfor %}
        {%- endif %}
    {% endset %}

    {% set attributes %}
        with theirs as (
            select * from {{ ref('landmark__input_attributes') }} where customer_id {{ sampled }}
        )

        select customer_id, attribute, value, valid_from, available_at from theirs where available_at <= {{ at }}
        {%- if is_altered %}
        union all
        select customer_id, attribute, value, valid_from, available_at from theirs where available_at > {{ at }}
        union all
        select distinct customer_id, attribute, null, {{ at }}, {{ just_after }} from theirs
        {%- endif %}
    {% endset %}

    {% set is_ended = 'case when end_available_at <= ' ~ at %}
    {% set episodes %}
        select {{ landmark.replacing(episode_columns, {
            'ended_at': is_ended ~ ' then ended_at' ~ (' else started_at' if is_altered else '') ~ ' end',
            'end_available_at': is_ended ~ ' then end_available_at' ~ (' else ' ~ just_after if is_altered else '') ~ ' end',
        }) }}
        from {{ ref('landmark__input_episodes') }}
        where customer_id {{ sampled }} {% if not is_altered %} and available_at <= {{ at }} {% endif %}
    {% endset %}

    {% set identities %}
        select visitor_id, customer_id, linked_at, available_at from {{ ref('landmark__input_identities') }}
        where visitor_id {{ sampled }} {% if not is_altered %} and available_at <= {{ at }} {% endif %}
        {%- if is_altered %}
        union all
        select visitor_id, md5(visitor_id), {{ at }}, {{ just_after }} from {{ landmark.scratch('visitors') }}
        {%- endif %}
    {% endset %}

    {% set contacts %}
        select * from {{ ref('landmark__contacts') }}
        where customer_id {{ sampled }} {% if not is_altered %} and event_time < {{ at }} {% endif %}
    {% endset %}

    {% set clock %}
        select {{ landmark.add_days('now_at', 1) if is_altered else at }} as now_at from {{ ref('landmark__clock') }}
    {% endset %}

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

    {# In the altered world every label matures just after the cut-off. #}
    {% set watermarks %}
        select task, recorded_at, complete_through from {{ ref('landmark__task_watermarks') }} where recorded_at <= {{ at }}
        {%- if is_altered %}
        union all
        select task, {{ just_after }}, {{ landmark.end_of_time() }} from {{ ref('landmark__tasks') }}
        {%- endif %}
    {% endset %}

    {{ return({
        'landmark__clock': clock,
        'landmark__calendar': calendar,
        'landmark__task_watermarks': watermarks,
        'landmark__input_events': events,
        'landmark__input_attributes': attributes,
        'landmark__input_episodes': episodes,
        'landmark__input_identities': identities,
        'landmark__contacts': contacts,
    }) }}
{% endmacro %}


{# A select list of `columns`, with the expressions of `changes` in place of some. #}
{% macro replacing(columns, changes) %}
    {%- for column in columns -%}
        {% if column.name in changes %}cast({{ changes[column.name] }} as {{ column.dtype }}) as {% endif %}
        {{- adapter.quote(column.name) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{% endmacro %}
