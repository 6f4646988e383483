{#
    One pass over the typed inputs (name to relation), counted by source, type, reason and day. Everything that is
    said about the inputs as a whole comes from here.
#}
{% macro profile_rows(plan, relations) %}
{%- set horizon = plan.horizon -%}
with counted as (
    {%- for input, planned in plan.inputs.items() %}
    {%- set contract = planned.contract %}
    {%- set arrived = landmark.from_micros(landmark.micros(contract.arrival) ~ ' - cast(is_known_at_day_end as int)') %}
    select
        '{{ input }}' as input,
        source_no,
        {{ contract.type or 'cast(null as string)' }} as row_type,
        exclusion_reason,
        exclusion_rule,
        cast({{ contract.time }} as date) as event_day,
        cast({{ arrived }} as date) as arrival_day,
        coalesce({{ contract.arrival }} <= {{ horizon }}, true) or coalesce(exclusion_rule in ('future', 'impossible_time'), false) as is_arrived,
        count(*) as row_count,
        count(*) filter (where is_availability_assumed) as assumed_count,
        -- An end that is due is no arrival. One that was reported is.
        max(greatest(
            {{ arrived }},
            {{ 'case when end_available_at <= ' ~ horizon ~ ' then end_available_at end' if input == 'episodes' else 'null' }}
        )) as newest_arrival_at,
        min(source_row) as example_row
    from {{ relations[input] }}
    group by 2, 3, 4, 5, 6, 7, 8
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

event_days as (
    select
        event_day,
        lag(event_day) over (order by event_day) as previous_day,
        lead(event_day) over (order by event_day) as next_day,
        sum(sum(row_count)) over (order by event_day) / sum(sum(row_count)) over () as share_so_far,
        sum(sum(row_count)) over (order by event_day desc) / sum(sum(row_count)) over () as share_to_come
    from counted
    where input = 'events' and exclusion_reason is null and is_arrived
    group by event_day
),

-- A mistyped year: at most 1% of the events, more than three years away from the rest.
strays as (
    select
        max(event_day) filter (where share_so_far <= 0.01 and next_day > event_day + 1096) as strays_through,
        min(event_day) filter (where share_to_come <= 0.01 and previous_day < event_day - 1096) as strays_from
    from event_days
)

select
    counted.input,
    counted.source_no,
    counted.row_type,
    case
        when counted.exclusion_reason is not null or counted.input <> 'events' then counted.exclusion_reason
        when counted.event_day <= strays.strays_through or counted.event_day >= strays.strays_from then 'stray event_time'
    end as reason,
    case when reason is not null then coalesce(counted.exclusion_rule, 'stray_time') end as rule,
    counted.event_day,
    counted.arrival_day,
    counted.is_arrived,
    cast(counted.row_count as bigint) as row_count,
    cast(counted.assumed_count as bigint) as assumed_count,
    counted.newest_arrival_at,
    counted.example_row
from counted
cross join strays
{% endmacro %}
