{#
    What each `landmark_changed_rows` table is computed from: a time and a hash for every row that it reads.
    No change may reach a row of the table whose `dated_by` is before that time.
#}

{# A row is hashed as its source gives it, which spares the unchanged ones most of the typing. #}
{% macro changes_of_stored_events() %}
    select available_at, source_hash
    from ({{ landmark.typed_rows('events', shows_hash=true) }}) as source_rows
    union all
    select {{ landmark.start_of_time() }}, hash(sum(hash(id_hash))) from {{ ref('landmark__erased_ids') }}
{% endmacro %}


{# All that the typing of one row depends on, for the last step of `source_rows`. #}
{% macro source_hash(source, plan) -%}
    hash(
        {{ source.number }}, *columns('^raw_'), typeof(row(*columns('^raw_'))), is_wanted, is_retraction, is_contested, is_availability_assumed,
        case when arrived_at > {{ plan.real_horizon }} then {{ plan.real_horizon }} end
    )
{%- endmacro %}


{% macro changes_of_arrival_hours() %}select available_at, hash(*columns(*)) from {{ ref('landmark__arrivals') }}{% endmacro %}


{# `snapshot_no` is left out: it only joins, and every one moves when the oldest snapshot goes. #}
{% macro changes_of_affinities() %}
    select as_of, hash(*columns(*)) from {{ ref('landmark__holdings') }}
    union all
    select as_of, hash(*columns(* exclude (snapshot_no))) from {{ ref('landmark__popularity') }}
    union all
    select {{ landmark.start_of_time() }}, hash(*columns(*)) from {{ ref('landmark__tasks') }} where per is not null
{% endmacro %}


{% macro changes_of_candidates() %}
    with listing as (select task from {{ ref('landmark__tasks') }} where per is not null),

    memberships as (select * from {{ ref('landmark__memberships') }} semi join listing using (task))

    {{ landmark.changes_of_affinities() }}
    union all
    {{ landmark.changes_of_intervals('memberships', 'met_from', 'met_until') }}
    union all
    select as_of, hash(*columns(* exclude (is_current))) from {{ ref('landmark__calendar') }} semi join listing using (task)
    union all
    select as_of, hash(*columns(*)) from {{ ref('landmark__affinities') }}
    union all
    select as_of, hash(*columns(*)) from {{ ref('landmark__assigned_candidates') }}
    union all
    select {{ landmark.start_of_time() }}, hash(*columns(*)) from {{ ref('landmark__campaigns') }} where aim_at is not null
{% endmacro %}


{% macro changes_of_peer_shares() %}
    {{ landmark.changes_of_affinities() }}
    union all
    select as_of, hash(*columns(*)) from {{ ref('landmark__candidates') }}
{% endmacro %}


{% macro changes_of_spine() %}
    {{ landmark.changes_of_intervals(ref('landmark__memberships'), 'met_from', 'met_until') }}
    union all
    select as_of, hash(*columns(*)) from {{ ref('landmark__calendar') }}
    union all
    select as_of, hash(task, customer_id, episode_id, as_of) from {{ ref('landmark__candidates') }}
    union all
    select as_of, hash(task, customer_id, episode_id, as_of, as_of <= now_at, decided != 'grid' and {{ landmark.label_end('as_of') }} > now_at)
    from (
        select task, customer_id, episode_id, as_of from {{ ref('landmark__lines') }}
        union all
        select task, customer_id, episode_id, as_of from {{ ref('landmark__episode_decisions') }}
    ) as decisions
    inner join {{ ref('landmark__tasks') }} as tasks using (task)
    cross join {{ ref('landmark__clock') }}
    union all
    select {{ landmark.start_of_time() }}, hash(*columns(*)) from {{ ref('landmark__tasks') }}
    union all
    select {{ landmark.start_of_time() }}, hash(*columns(*)) from {{ ref('landmark__population_rules') }}
{% endmacro %}


{% macro changes_of_label_versions() %}
    select as_of, hash(task, customer_id, episode_id, as_of) from {{ ref('landmark__spine') }}
    union all
    select as_of, hash(task, as_of, label_start, label_end, matured_at, matured_at <= now_at)
    from {{ ref('landmark__label_windows') }}, {{ ref('landmark__clock') }}
    union all
    select as_of, hash(*columns(outcomes.*), known_from <= now_at, known_until <= now_at)
    from {{ ref('landmark__outcomes') }} as outcomes, {{ ref('landmark__clock') }}
    union all
    select {{ landmark.start_of_time() }}, hash(*columns(*)) from {{ ref('landmark__tasks') }}
{% endmacro %}


{#
    landmark__facts is a view of the events, so its SQL stands for it. Where it has to be a table, its rows do.
    A user's model is hashed as plain text, since a column's collation would give `gold` and `GOLD` one hash.
#}
{% macro changes_of_features() %}
    {% set facts = ref('landmark__facts') %}
    {{ landmark.changes_of_intervals(ref('landmark__events'), 'known_from', 'known_until') }}
    union all
    {{ landmark.changes_of_intervals(ref('landmark__attributes'), 'known_from', 'known_until') }}
    union all
    {%- for own in landmark.feature_plan().feature_models if not own.is_per_episode %}
    select as_of, hash({{ landmark.uncollated('row(*columns(*))') }}) from {{ own.relation }}
    union all
    {%- endfor %}
    select {{ landmark.day_start('day_no') }}, hash(*columns(*)) from {{ ref('landmark__unknown_windows') }}
    union all
    select distinct as_of, hash(customer_id, as_of) from {{ ref('landmark__spine') }}
    union all
    select first_available_at, hash(feed, event_day, first_available_at) from {{ ref('landmark__feed_days') }}
    union all
    select {{ landmark.start_of_time() }}, hash(sql) from duckdb_views()
    where (database_name, schema_name, view_name) = ({{ landmark.literals([facts.database, facts.schema, facts.identifier]) }})
    union all
    select {{ landmark.from_micros('enters_us') }}, hash(*columns(*)) from {{ facts }}
    where {{ landmark.literal((load_relation(facts) or {}).type != 'view') }}
{% endmacro %}


{# A row's end is news only when it comes. #}
{% macro changes_of_intervals(relation, start, end) %}
    select {{ start }}, hash(*columns(* exclude ({{ end }}))) from {{ relation }}
    union all
    select {{ end }}, hash(*columns(*)) from {{ relation }} where {{ end }} < {{ landmark.end_of_time() }}
{% endmacro %}
