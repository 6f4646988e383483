{#
    Computes a table again only from the first hour in which anything that it reads has changed, in one transaction.

    changes.sql lists what each such table reads. A hash of every hour is kept in the work schema, so there is no
    look-back to outrun: a row that came late, changed or vanished is found however old it is. The model's `meta` has:

    dated_by      the time of one of its rows.
    batched_by    `customer_id` or `as_of`, if it computes a range of those at a time. batches.sql gives the ranges.
    reads_source  it has one row for each of a source's.

    The SQL is hashed too, less what stands between /* nightly */ and /* end */, such as a list of files.
#}
{% materialization landmark_changed_rows, adapter='duckdb' %}
    {% set name, meta, relation = model.name | replace('landmark__', ''), model.config.meta, this.incorporate(type='table') %}
    {% set hashes = landmark.graph_ref('landmark__stored_events').replace_path(identifier='landmark__hashes_of_' ~ name) %}
    {% set recipe = [modules.re.sub('(?s)/[*] nightly [*]/.*?/[*] end [*]/', '', sql), relation.render(), config.get('indexes'), landmark.version()] %}
    {{ adapter.create_schema(hashes) if not load_cached_relation(hashes) }}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% call statement('compare', fetch_result=true) %}
        create table if not exists {{ hashes }} (hour_at timestamp, hour_hash hugeint, row_count bigint);

        create or replace temporary table landmark__hours as
        select
            {{ landmark.next_hour('greatest(least(changed_at, {}), {})'.format(landmark.end_of_time(), landmark.start_of_time())) }} as hour_at,
            sum(hash(row_hash)) as hour_hash,
            count(*) filter (where changed_at is distinct from {{ landmark.start_of_time() }}) as dated_count
        from (
            {{ landmark['changes_of_' ~ name]() }}
            union all
            select {{ landmark.start_of_time() }}, hash('{{ local_md5(recipe | string) }}', version())
        ) as changes (changed_at, row_hash)
        group by hour_at;

        -- A table that something else has added to or taken from is computed whole.
        with earlier as (
            select * from {{ hashes }}
            where {{ 'row_count = (select count(*) from {})'.format(this) if load_cached_relation(this) and not should_full_refresh() else 'false' }}
        )

        select count(*) > 0, min(hour_at) = {{ landmark.start_of_time() }}, cast(min(hour_at) - interval 1 hour as string)
        from landmark__hours as hours
        full join earlier using (hour_at)
        where hours.hour_hash is distinct from earlier.hour_hash
    {% endcall %}
    {% set has_changed, is_whole, kept_through = load_result('compare').data[0] %}

    {{ get_assert_columns_equivalent(sql) if is_whole and config.get('contract').enforced }}
    {% call statement('main', fetch_result=true) %}
        set variable landmark_kept_through = cast({{ landmark.literal(none if is_whole else kept_through) }} as timestamp);
        {{ 'delete from {} where {};'.format(this, landmark.is_pending(meta.dated_by)) if has_changed and not is_whole }}
        {{ landmark['batches_by_' ~ meta.batched_by]() if meta.batched_by and has_changed else "select 'null'" }}
    {% endcall %}

    {# Even with no row to compute, a whole build has a table to create. #}
    {% for bounds in (load_result('main').data | map('first') | list or (['null'] if is_whole else [])) if has_changed %}
        {{ log('Landmark: ' ~ name ~ ', batch ' ~ loop.index ~ ' of ' ~ loop.length, info=loop.length > 1) }}
        {% call statement() %}
            set variable landmark_batch = {{ bounds if loop.length > 1 else 'null' }};
            {{ ('create or replace table {} as' if is_whole and loop.first else 'insert into {}').format(this) }}
            select * from (
                {{ sql }}
            ) as computed
            where {{ landmark.is_pending(meta.dated_by) }}
        {% endcall %}
    {% endfor %}

    {# A source is read twice. If it had other rows the second time, the count is off and the next build starts afresh. #}
    {% call statement() %}
        create or replace table {{ hashes }} as
        select hour_at, hour_hash, {{ 'sum(dated_count) over ()' if meta.reads_source else '(select count(*) from {})'.format(this) }} as row_count
        from landmark__hours;
        reset variable landmark_batch;
        reset variable landmark_kept_through;
        drop table landmark__hours
    {% endcall %}

    {{ create_indexes(relation) if is_whole }}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {{ persist_docs(relation, model) }}
    {{ adapter.commit() }}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ store_raw_result(
        'main', code='OK', rows_affected=0,
        message='computed whole' if is_whole else 'kept through ' ~ kept_through[:16] if has_changed else 'unchanged',
    ) }}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
