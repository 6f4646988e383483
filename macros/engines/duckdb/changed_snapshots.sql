{#
    Keeps landmark__features up to date by computing only the snapshots whose inputs changed, a batch of customers
    at a time, in one transaction.

    Each stored row carries the fingerprint of all that had arrived by its snapshot, and of the SQL that made it.
    So there is no look-back to outrun: a late event changes only the snapshots after its arrival, and a row that
    changed or vanished changes those from its own arrival on.
#}
{% materialization landmark_changed_snapshots, adapter='duckdb' %}
    {% set target_relation, existing, view = this.incorporate(type='table'), load_cached_relation(this), ref('landmark__facts') %}
    {% set facts = run_query("select max(sql) from duckdb_views() where (database_name, schema_name, view_name) = ("
        ~ landmark.literals([view.database, view.schema, view.identifier]) ~ ')')[0][0] %}
    {% set rows %}
        select computed.*, fingerprints.input_fingerprint
        from ({{ sql }}) as computed
        inner join landmark__fingerprints as fingerprints on computed.as_of = fingerprints.as_of
    {% endset %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% call statement() %}
        create or replace temporary table landmark__fingerprints as {{ landmark.fingerprints(sql ~ facts) }}
    {% endcall %}

    {% set first_stale %}
        select min(as_of) from landmark__fingerprints
        where input_fingerprint not in (select distinct input_fingerprint from {{ this }})
    {% endset %}
    {% set is_kept = existing and not should_full_refresh() and run_query(
        'select exists (from ' ~ this ~ ' semi join landmark__fingerprints using (input_fingerprint))'
    )[0][0] %}
    {% call statement('main') %}
        {% if is_kept %}
        set variable landmark_pending_from = coalesce(({{ first_stale }}), {{ landmark.end_of_time() }});
        delete from {{ this }}
        where {{ landmark.is_pending('as_of') }} or as_of not in (select as_of from landmark__fingerprints)
        {% else %}
        create or replace table {{ this }} as {{ rows }} limit 0
        {% endif %}
    {% endcall %}

    {# A snapshot row is several times as wide as an event. #}
    {% set snapshot_count, row_count = run_query(
        'select count(*), greatest(4 * sum(row_count), (select sum(row_count) from ' ~ ref('landmark__feed_days') ~ '))'
        ~ ' from landmark__fingerprints where ' ~ landmark.is_pending('as_of')
    )[0] %}
    {% set batch_rows = landmark.plan().settings.batch_rows %}
    {% set batch_count = (row_count | int / batch_rows) | round(0, 'ceil') | int if snapshot_count else 0 %}
    {% for batch in range(batch_count) %}
        {% do log('Landmark: features, batch ' ~ loop.index ~ ' of ' ~ batch_count, info=batch_count > 1) %}
        {% call statement() %}
            set variable landmark_batch_from = cast({{ 2 ** 64 * batch // batch_count }} as ubigint);
            set variable landmark_batch_through = cast({{ 2 ** 64 * (batch + 1) // batch_count - 1 }} as ubigint);
            insert into {{ this }} {{ rows }}
        {% endcall %}
    {% endfor %}
    {% call statement() %}
        reset variable landmark_batch_from;
        reset variable landmark_batch_through;
        reset variable landmark_pending_from;
        drop table landmark__fingerprints
    {% endcall %}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do persist_docs(target_relation, model) %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% do store_raw_result('main', message=snapshot_count ~ ' snapshots computed', code='OK', rows_affected=0) %}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}


{# One row for each snapshot time. A change counts from the hour in which it became known. #}
{% macro fingerprints(features_sql) %}
    with snapshots as (
        select as_of, count(*) as row_count, sum(hash(customer_id)) as members_hash
        from (select distinct customer_id, as_of from {{ ref('landmark__spine') }})
        group by as_of
    ),

    changes as (
        {%- for relation in [ref('landmark__events'), ref('landmark__attributes')] %}
        select known_from as changed_at, hash(*columns(* exclude (known_until))) as row_hash from {{ relation }}
        union all
        select known_until, hash(*columns(*)) from {{ relation }} where known_until < {{ landmark.end_of_time() }}
        union all
        {%- endfor %}
        {%- for own in landmark.feature_plan().feature_models if not own.is_per_episode %}
        select as_of, hash(*columns(*)) from {{ own.relation }}
        union all
        {%- endfor %}
        select {{ landmark.day_start('day_no') }}, hash(*columns(*)) from {{ ref('landmark__unknown_windows') }}
        union all
        select as_of, null from snapshots
    ),

    hours as (
        select
            {{ landmark.next_hour('changed_at') }} as hour_at,
            sum(sum(row_hash)) over (order by hour_at) as hash_so_far
        from changes
        group by hour_at
    )

    select
        snapshots.as_of,
        snapshots.row_count,
        hash(snapshots.as_of, snapshots.members_hash, hours.hash_so_far, '{{ local_md5(features_sql) }}') as input_fingerprint
    from snapshots
    inner join hours on {{ landmark.next_hour('snapshots.as_of') }} = hours.hour_at
{% endmacro %}
