{#
    Point-in-time totals: one row for each row of `snapshots`, one column for each of `totals`.

    facts      entity_id, stream_no, distinct_key, amount, event_us, known_us, enters_us, leaves_us.
               Facts of a stream that share a distinct_key count as one.
    snapshots  entity_id, as_of_us; unique.
    totals     {name, streams, stat, days}. count, valued, sum and squares add up over `days` (none: all time);
               smallest and largest pick an amount from the same; latest and earliest give an event's age in days;
               known only brings its streams into known_us.
    period     {step_us, is_regular}: the longest step that has every snapshot on a boundary.
    has_keys   false if no fact has a distinct_key, which saves a pass.
#}
{% macro ledger(facts, snapshots, totals, period, has_keys=true) %}

{#- Money adds as decimals and counts as doubles: both are exact. #}
{%- set measures = {
    'count': 'cast(case when distinct_key is null then count(*) else 1 end as double)',
    'valued': 'cast(count(amount) as double)',
    'sum': 'cast(sum(amount) as decimal(28, 4))',
    'squares': 'sum(cast(amount as decimal(19, 4)) * amount)',
} %}
{#- An extreme's aggregate, the function that picks one of two, and its column in a bundle. #}
{%- set extremes = {
    'latest': ('max', 'greatest', 'latest_us'), 'earliest': ('min', 'least', 'earliest_us'),
    'largest': ('max', 'greatest', 'largest'), 'smallest': ('min', 'least', 'smallest'),
} %}
{%- set sums = totals | selectattr('stat', 'in', measures) | list %}
{%- set picks = totals | selectattr('stat', 'in', extremes) | list %}
{%- set running_picks, window_picks = picks | rejectattr('days') | list, picks | selectattr('days') | list %}
{%- set amounts = picks | map(attribute='stat') | reject('in', ['latest', 'earliest']) | unique | list %}
{%- set all_time = landmark.days(1000000) %}
{%- set stats = sums | map(attribute='stat') | unique | list %}
{%- set lengths, windows, offsets = {}, {}, [0] %}
{%- for total in sums + window_picks %}
    {%- do lengths.update({total.name: landmark.days(total.days) if total.days else all_time}) %}
    {%- do offsets.append(lengths[total.name] % period.step_us) if total.days %}
{%- endfor %}
{%- for total in totals %}
    {%- for stream_no in total.streams %}
        {%- for length_us in [0, lengths[total.name] if total.stat in measures else 0] %}
            {%- do windows.update({(stream_no, length_us): {'stream_no': stream_no, 'length_us': length_us} }) %}
        {%- endfor %}
    {%- endfor %}
{%- endfor %}
{%- set reach_us = lengths.values() | reject('eq', all_time) | max | default(0) %}

with windows as (
    {{ landmark.inline_rows({'stream_no': 'int', 'length_us': 'bigint'}, windows.values() | list) }}
),

bounds as (
    select min(as_of_us) - {{ period.step_us }} as opening_us, max(as_of_us) as last_us
    from {{ snapshots }}
),

-- All that entered before the first snapshot is one opening period. Facts too old for any window are bundled as one.
spans as (
    select
        facts.entity_id,
        facts.stream_no,
        facts.distinct_key,
        facts.amount,
        facts.event_us,
        facts.known_us,
        greatest({{ landmark.period_start('facts.enters_us', period) }}, bounds.opening_us) as enters_us,
        case
            when facts.leaves_us >= bounds.last_us then bounds.last_us
            else greatest({{ landmark.period_start('facts.leaves_us', period) }}, bounds.opening_us)
        end as leaves_us,
        greatest(facts.event_us, bounds.opening_us - {{ reach_us }}) as bundled_at_us
    from {{ facts }} as facts
    cross join bounds
    where facts.enters_us < facts.leaves_us and facts.enters_us < bounds.last_us
),

-- Facts that enter and leave every window together are one bundle. So are those of one key that enter and are
-- replaced together, since the newest of them stays longest.
bundles as (
    select
        entity_id,
        stream_no,
        distinct_key,
        enters_us,
        leaves_us,
        {%- for stat in stats %}
        {{ measures[stat] }} as {{ stat }}_entry,
        {%- endfor %}
        {%- for stat in amounts %} {{ extremes[stat][0] }}(amount) as {{ stat }},{% endfor %}
        max(event_us) as latest_us,
        min(event_us) as earliest_us,
        max(known_us) as known_us
    from spans
    group by
        entity_id, stream_no, distinct_key, enters_us, leaves_us,
        -- The sum changes whenever the period of any window's exit does.
        case
            when distinct_key is null
                then {% for offset in offsets | unique %}{{ '+ ' if not loop.first }}{{ landmark.period_start('bundled_at_us + ' ~ offset, period) }} {% endfor %}
        end
),

-- A bundle enters only the windows that are as long as its age at the next period: none, if it is replaced by then.
-- The partition, or else the sort, puts each entity's rows together, so the wide sums below stay in the processor's cache.
placed as (
    select
        bundles.*,
        case
            when bundles.enters_us = bundles.leaves_us then {{ all_time + 1 }}
            else bundles.enters_us + {{ period.step_us }} - bundles.latest_us
        end as age_us,
        bundles.leaves_us = bounds.last_us as is_lasting,
        {%- if has_keys %}
        bundles.distinct_key is not null and count(*) over (
            partition by bundles.entity_id
            order by bundles.stream_no, bundles.distinct_key
            range between current row and current row
        ) > 1 as shares_key
        {%- else %}
        false as shares_key
        {%- endif %}
    from bundles
    cross join bounds
    {%- if not has_keys %}
    order by bundles.entity_id
    {%- endif %}
),

{%- set exits_us %}
    least(placed.leaves_us, {{ landmark.period_start('placed.latest_us + windows.length_us', period) }})
{%- endset %}

{%- if has_keys %}

keyed_stays as (
    select
        placed.entity_id,
        placed.stream_no,
        placed.distinct_key,
        placed.enters_us,
        windows.length_us,
        {{ exits_us }} as exits_us
    from placed
    inner join windows on placed.stream_no = windows.stream_no and placed.age_us <= windows.length_us
    where placed.shares_key
),

-- A bundle stands for its key only once all those that entered before it have left the window.
distinct_stays as (
    select
        entity_id,
        stream_no,
        length_us,
        exits_us,
        greatest(enters_us, max(exits_us) over (
            partition by entity_id, stream_no, length_us, distinct_key
            order by enters_us, exits_us
            rows between unbounded preceding and 1 preceding
        )) as starts_us
    from keyed_stays
),
{%- endif %}

-- An entry is for the windows with lengths from shortest_us to longest_us. A bundle enters all of its windows at
-- once (length 0), and is retracted from each when it ages out or is replaced.
entries as (
    select
        placed.entity_id,
        placed.stream_no,
        case when windows.length_us = 0 then placed.age_us else windows.length_us end as shortest_us,
        case when windows.length_us = 0 then {{ all_time }} else windows.length_us end as longest_us,
        case when windows.length_us = 0 then placed.enters_us else {{ exits_us }} end as entry_us,
        {%- for stat in stats %}
        case
            when windows.length_us > 0 then -placed.{{ stat }}_entry
            when not placed.shares_key then placed.{{ stat }}_entry
        end as {{ stat }}_entry,
        {%- endfor %}
        {%- for stat in amounts %} case when placed.is_lasting then placed.{{ stat }} end as {{ stat }},{% endfor %}
        case when placed.is_lasting then placed.latest_us end as latest_us,
        case when placed.is_lasting then placed.earliest_us end as earliest_us,
        placed.known_us
    from placed
    inner join windows on placed.stream_no = windows.stream_no
    where windows.length_us = 0 or (placed.age_us <= windows.length_us and not placed.shares_key)

    {%- if has_keys %}

    union all

    select
        entity_id, stream_no, length_us as shortest_us, length_us as longest_us,
        case when sign = 1 then starts_us else exits_us end as entry_us,
        {%- for stat in stats %} {{ 'sign' if stat == 'count' else 'null' }} as {{ stat }}_entry,{% endfor %}
        {%- for stat in amounts %} null as {{ stat }},{% endfor %}
        null as latest_us, null as earliest_us, null as known_us
    from distinct_stays
    cross join (values (1), (-1)) as signs (sign)
    where starts_us < exits_us
    {%- endif %}

    union all

    -- An empty entry (stream 0) gives every snapshot a row.
    select
        entity_id, 0 as stream_no, 0 as shortest_us, 0 as longest_us, as_of_us as entry_us,
        {%- for stat in stats %} null as {{ stat }}_entry,{% endfor %}
        {%- for stat in amounts %} null as {{ stat }},{% endfor %}
        null as latest_us, null as earliest_us, null as known_us
    from {{ snapshots }}
),

-- Where snapshots are irregular, a period runs from one of an entity's own snapshots to its next.
booked as (
    select
        entries.*,
        {%- if period.is_regular %}
        entry_us as period_us
        {%- else %}
        coalesce(
            max(case when stream_no = 0 then entry_us end)
                over (partition by entity_id order by entry_us, stream_no rows unbounded preceding),
            {{ -all_time }}
        ) as period_us
        {%- endif %}
    from entries
    cross join bounds
    where entries.entry_us < bounds.last_us or entries.stream_no = 0
),

periods as (
    select
        entity_id,
        period_us,
        {%- for total in sums %}
        sum(
            case
                when stream_no in ({{ total.streams | join(', ') }}) and {{ lengths[total.name] }} between shortest_us and longest_us
                    then {{ total.stat }}_entry
            end
        ) as {{ total.name }},
        {%- endfor %}
        {%- for total in running_picks %}
        {{ extremes[total.stat][0] }}(case when stream_no in ({{ total.streams | join(', ') }}) then {{ extremes[total.stat][2] }} end) as {{ total.name }},
        {%- endfor %}
        max(known_us) as known_us,
        min(stream_no) = 0 as is_snapshot
    from booked
    group by entity_id, period_us
),

-- A snapshot opens its own period, so everything that it may see is in the periods before.
running as (
    select
        entity_id,
        period_us as as_of_us,
        {%- for total in sums %}
        sum({{ total.name }}) over earlier_periods as {{ total.name }},
        {%- endfor %}
        {%- for total in running_picks %}
        {{ extremes[total.stat][0] }}({{ total.name }}) over earlier_periods as {{ total.name }},
        {%- endfor %}
        max(known_us) over earlier_periods as known_us,
        is_snapshot
    from periods
    window earlier_periods as (partition by entity_id order by period_us rows between unbounded preceding and 1 preceding)
)

{%- if picks %},

-- An extreme cannot be retracted, so the facts that will stop counting meet their snapshots directly: the few that
-- are replaced later, and those in a window. Only a window needs bundles of different ages kept apart.
passing_spans as (
    select
        entity_id,
        stream_no,
        enters_us,
        {{ 'max(latest_us)' if window_picks else 0 }} as cohort_us,
        max(case when is_lasting then least(leaves_us, latest_us + {{ reach_us }}) else leaves_us end) as leaves_us,
        {%- for stat in amounts %} {{ extremes[stat][0] }}({{ stat }}) as {{ stat }},{% endfor %}
        max(latest_us) as latest_us,
        min(earliest_us) as earliest_us
    from placed
    where
        (not is_lasting and stream_no in ({{ picks | map(attribute='streams') | sum(start=[]) | unique | join(', ') }}))
        {%- for total in window_picks %}
        or (stream_no in ({{ total.streams | join(', ') }}) and age_us <= {{ lengths[total.name] }})
        {%- endfor %}
    group by entity_id, stream_no, enters_us, placed.leaves_us {{- ', placed.latest_us' if window_picks }}
),

-- Facts that leave together, as when an account is merged, meet each snapshot once, through their running extremes.
cohorts as (
    select entity_id, stream_no, leaves_us, cohort_us, min(enters_us) as enters_us
    from passing_spans
    group by entity_id, stream_no, leaves_us, cohort_us
),

meetings as (
    select
        entity_id, stream_no, enters_us as as_of_us, is_fact
        {%- for stat in amounts + ['latest', 'earliest'] %}, {{ extremes[stat][0] }}({{ extremes[stat][2] }}) over so_far as {{ extremes[stat][2] }}{% endfor %}
    from (
        select *, true as is_fact from passing_spans
        union all
        select cohorts.entity_id, stream_no, as_of_us, cohort_us, leaves_us, {{ 'null, ' * amounts | length }}null, null, false
        from cohorts
        inner join {{ snapshots }} as snapshots
            on cohorts.entity_id = snapshots.entity_id and as_of_us > cohorts.enters_us and as_of_us <= cohorts.leaves_us
    ) as marks
    window so_far as (partition by entity_id, stream_no, leaves_us, cohort_us order by enters_us, is_fact rows unbounded preceding)
),

passing as (
    select
        entity_id,
        as_of_us
        {%- for total in picks %},
        {{ extremes[total.stat][0] }}(
            case
                when stream_no in ({{ total.streams | join(', ') }}) {{- ' and as_of_us - latest_us <= ' ~ lengths[total.name] if total.days }}
                    then {{ extremes[total.stat][2] }}
            end
        ) as {{ total.name }}
        {%- endfor %}
    from meetings
    where not is_fact
    group by entity_id, as_of_us
)
{%- endif %}

select
    running.entity_id,
    running.as_of_us,
    {%- for total in sums %}
    cast(coalesce(running.{{ total.name }}, 0) as double) as {{ total.name }},
    {%- endfor %}
    {%- for total in picks %}
    {%- set picked = 'passing.' ~ total.name if total.days else '{0}(running.{1}, passing.{1})'.format(extremes[total.stat][1], total.name) %}
    {%- if total.stat in amounts %}
    cast({{ picked }} as double) as {{ total.name }},
    {%- else %}
    cast(running.as_of_us - {{ picked }} as double) / {{ landmark.days() }} as {{ total.name }},
    {%- endif %}
    {%- endfor %}
    running.known_us
from running
{%- if picks %}
left join passing on running.entity_id = passing.entity_id and running.as_of_us = passing.as_of_us
{%- endif %}
where running.is_snapshot

{% endmacro %}
