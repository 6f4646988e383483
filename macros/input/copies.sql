{#
    The typed events, with the copies in `doubled_days` left out. Four equal rows on a day that was loaded twice are two
    honest twins, and the two that arrived first stay. Rows with an `event_id` are copies only of another source's.
#}
{% macro without_copies(plan, events, doubled_days) %}
{%- set kinds = plan.inputs.events.kinds %}
{%- set is_in_doubt -%}
    events.exclusion_reason is null and events.source_no in ({{ landmark.literals(plan.repeatable_sources) }})
    and cast(events.event_time as date) in (select cast(starts_at as date) from {{ doubled_days }} as days where is_dropped)
{%- endset %}
{%- set columns = ['source_no'] + kinds | list + ['is_known_at_day_end', 'is_availability_assumed'] %}
with numbered as (
    select
        events.*,
        max(days.load_count) over same_row as _load_count,
        count(*) over same_row as _row_count,
        min(events.source_no) over same_row as _first_source_no,
        row_number() over (
            partition by {{ landmark.row_content(kinds) }} order by events.available_at, events.source_no
        ) as _row_no
    from {{ events }} as events
    left join {{ doubled_days }} as days
        on days.is_dropped and events.source_no = days.source_no and events.event_type = days.event_type
        and cast(events.event_time as date) = cast(days.starts_at as date)
        and events.event_time >= days.starts_at and events.event_time < days.ends_at
    where {{ is_in_doubt }}
    window same_row as (partition by {{ landmark.row_content(kinds) }})
),

judged as (
    select
        *,
        case
            when _load_count is null then false
            {{ 'when event_id is not null then source_no > _first_source_no' if 'event_id' in kinds }}
            else (_row_no - 1) * _load_count >= _row_count
        end as _is_copy
    from numbered
)

select
    {%- for name in columns %}
    {{ landmark.quote_name(name) }},
    {%- endfor %}
    {{ 'readings,' if plan.shows_readings }}
    case when _is_copy then 'loaded twice' end as exclusion_reason,
    case when _is_copy then 'doubled' end as exclusion_rule,
    source_row
from judged

union all

select * from {{ events }} as events
where not coalesce({{ is_in_doubt }}, false)
{% endmacro %}


{% macro row_content(kinds) -%}
    {% for name in kinds if name != 'available_at' %}events.{{ landmark.quote_name(name) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}
