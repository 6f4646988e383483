{% set plan = landmark.feature_plan() %}
{% set own_models = plan.feature_models | selectattr('is_per_episode') | list %}
{% set histories = plan.line_histories %}
{% set activity = plan.get('episode_activity', {}) %}

with decisions as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        {{ landmark.micros('spine.as_of') }} as as_of_us,
        accounts.account_id
    from {{ ref('landmark__spine') }} as spine
    inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
    left join {{ ref('landmark__episode_decisions') }} as accounts
        on
            spine.task = accounts.task
            and spine.customer_id = accounts.customer_id
            and spine.episode_id = accounts.episode_id
            and spine.as_of = accounts.as_of
    {%- if not own_models %}
    where tasks.decided = 'event' or tasks.episode_type is not null or tasks.per is not null
    {%- endif %}
),

episodes as (
    select
        *,
        {{ landmark.micros('started_at') }} as _started_us,
        rank() over (partition by customer_id, episode_type order by greatest(started_at, available_at)) as episode_number
    from {{ ref('landmark__input_episodes') }}
),

announced_ends as (
    select
        *,
        {{ landmark.micros('ended_at') }} as ended_us
    from {{ ref('landmark__ends') }}
    where known_from < ended_at
),

lines as (
    select
        *,
        {%- for level, entity in histories.items() %}
        md5(task) || {{ entity }} as {{ level }}_entity,
        {%- endfor %}
        {{ landmark.micros('as_of') }} as as_of_us
    from {{ ref('landmark__lines') }}
),

-- Stream 1 is lines bought. Stream 2 is lines returned, from when each cancellation was known to belong to them.
line_facts as (
    select
        {%- for level in histories %}
        {{ level }}_entity,
        {%- endfor %}
        1 as stream_no,
        cast(null as string) as distinct_key,
        quantity as amount,
        event_time,
        as_of as known_from,
        {{ landmark.end_of_time() }} as known_until
    from lines

    union all

    select
        {%- for level in histories %}
        lines.{{ level }}_entity,
        {%- endfor %}
        2 as stream_no,
        md5(lines.customer_id) || cast(lines.as_of_us as string) || lines.episode_id as distinct_key,
        null as amount,
        returns.returned_at as event_time,
        returns.known_from,
        returns.known_until
    from {{ ref('landmark__returns') }} as returns
    inner join lines
        on
            returns.task = lines.task
            and returns.customer_id = lines.customer_id
            and returns.episode_id = lines.episode_id
            and returns.as_of = lines.as_of
),

facts as (
    {%- for level in histories %}
    select
        {{ level }}_entity as entity_id,
        stream_no,
        distinct_key,
        amount,
        {{ landmark.micros('event_time') }} as event_us,
        {{ landmark.micros('known_from') }} as known_us,
        {{ landmark.enters_us('event_time', 'known_from') }} as enters_us,
        {{ landmark.leaves_us('known_until') }} as leaves_us
    from line_facts
    where {{ level }}_entity is not null
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

snapshots as (
    {%- for level in histories %}
    select distinct
        {{ level }}_entity as entity_id,
        as_of_us
    from lines
    where {{ level }}_entity is not null
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

history as (
    {{ landmark.ledger('facts', 'snapshots', [
        {'name': 'bought_90d', 'streams': [1], 'stat': 'count', 'days': 90},
        {'name': 'bought_all', 'streams': [1], 'stat': 'count', 'days': none},
        {'name': 'quantity_all', 'streams': [1], 'stat': 'sum', 'days': none},
        {'name': 'returned_90d', 'streams': [2], 'stat': 'count', 'days': 90},
        {'name': 'returned_all', 'streams': [2], 'stat': 'count', 'days': none},
    ], {'step_us': 1, 'is_regular': false}) }}
)

select
    decisions.task,
    decisions.customer_id,
    decisions.episode_id,
    decisions.as_of,
    {%- for feature in plan.line_features | list + plan.episode_features | list %}
    {% if 'column' in feature -%}
    {{ landmark.typed_feature('episodes', feature) }}
    {%- else -%}
    cast({{ feature.formula }} as {{ 'string' if feature.type == 'text' else 'double' }})
    {%- endif %} as {{ adapter.quote(feature.name) }},
    {%- endfor %}
    {%- for name in activity.measures | list + activity.standings | list %}
    activity.{{ name }},
    {%- endfor %}
    {%- for name in plan.get('pairs', {}).formulas %}
    pairs.{{ name }},
    {%- endfor %}
    {%- for own in own_models %}
    {%- for feature in own.features %}
    {{ landmark.typed_feature('own_' ~ own.name, feature) }} as {{ adapter.quote(feature.name) }},
    {%- endfor %}
    {%- endfor %}
    greatest(
        {%- for level in histories %}
        {{ landmark.from_micros(level ~ '_history.known_us') }},
        {%- endfor %}
        lines.as_of,
        episodes.available_at,
        activity.known_at,
        pairs.known_at,
        announced_ends.known_from
    ) as feature_max_available_at
from decisions
left join episodes on decisions.account_id = episodes.customer_id and decisions.episode_id = episodes.episode_id
left join announced_ends
    on
        decisions.account_id = announced_ends.customer_id
        and decisions.episode_id = announced_ends.episode_id
        and decisions.as_of >= announced_ends.known_from
        and decisions.as_of < announced_ends.superseded_at
        and decisions.as_of <= announced_ends.ended_at
left join {{ ref('landmark__episode_activity') }} as activity
    on
        decisions.task = activity.task
        and decisions.customer_id = activity.customer_id
        and decisions.episode_id = activity.episode_id
        and decisions.as_of = activity.as_of
left join {{ ref('landmark__pair_features') }} as pairs
    on
        decisions.task = pairs.task
        and decisions.customer_id = pairs.customer_id
        and decisions.episode_id = pairs.episode_id
        and decisions.as_of = pairs.as_of
left join lines
    on
        decisions.task = lines.task
        and decisions.customer_id = lines.customer_id
        and decisions.episode_id = lines.episode_id
        and decisions.as_of = lines.as_of
{%- for level in histories %}
left join history as {{ level }}_history
    on lines.{{ level }}_entity = {{ level }}_history.entity_id and lines.as_of_us = {{ level }}_history.as_of_us
{%- endfor %}
{%- for own in own_models %}
left join {{ own.relation }} as own_{{ own.name }}
    on {% for column in own.key %}{{ 'and ' if not loop.first }}decisions.{{ column }} = own_{{ own.name }}.{{ column }} {% endfor %}
{%- endfor %}
