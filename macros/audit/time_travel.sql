{#
    Rebuilds models from their own SQL in a scratch schema, twice for each cut-off, and compares every row up to it.
    Returns one finding for each comparison. `built_in` and `own` are model names: Landmark's and the user's.
#}
{% macro time_travel(built_in, own, customer_count, cutoff_count) %}
    {% set findings, audited, statements = [], [], {} %}
    {% set plan = {
        'timeless': landmark.listed('timeless_tables') + landmark.plan().idle_models,
        'own': landmark.listed('feature_models'), 'state': [], 'statements': statements, 'obstacles': {},
    } %}
    {% for node in graph.nodes.values() if node.resource_type == 'model' and 'landmark_state' in node.tags %}
        {% do plan.state.append(node) %}
    {% endfor %}
    {% for name in own + built_in %}
        {% set obstacles = landmark.plan_rebuild(landmark.graph_node(name), 'Landmark', plan) %}
        {% do findings.append({'model': name, 'is_own': name in own, 'is_passed': false, 'detail':
            name ~ ' cannot be audited: ' ~ obstacles | join(' and ') ~ ', which cannot be taken back in time. ' ~ (
                'Pass that data in as events or attributes and read landmark__events or landmark__attributes, or, if it never '
                ~ 'changes, list it in landmark_timeless_tables.' if name in own else
                'Derive it in SQL from the inputs, or exempt it for that reader, with a reason, in macros/audit/rebuild.sql.'
            )
        }) if obstacles else audited.append(name) %}
    {% endfor %}
    {% do landmark.swap_relations(statements) %}

    {# DuckDB finds a database's name ambiguous here if a schema shares it, so the default one goes unnamed. #}
    {% set schema = landmark.scratch().without_identifier().include(database=landmark.scratch().database not in [none, target.database]) %}
    {% do run_query('drop schema if exists ' ~ schema ~ ' cascade') %}
    {% do run_query('create schema ' ~ schema) %}
    {% set activity = landmark.feature_plan().get('episode_activity', {}) if 'landmark__episode_features' in audited else {} %}
    {% do landmark.create_sample(customer_count, activity.get('min_peers')) %}
    {# Candidates, a product's history, an episode's standing and a user's model may read other customers, whom the sample lacks. #}
    {% set built = audited | select('in', ['landmark__spine', 'landmark__features', 'landmark__label_versions']) | list %}
    {% set unshared = activity.measures | list + landmark.feature_plan().get('pairs', {}).own | list %}
    {% set partly_built = {'landmark__episode_features': unshared} if unshared and 'landmark__episode_features' in audited else {} %}
    {% for name in built + partly_built | list %}
        {% do landmark.create_scratch('built_' ~ name, 'select * from ' ~ ref(name)
            ~ ' where customer_id in (select customer_id from ' ~ landmark.scratch('customers') ~ ')') %}
    {% endfor %}
    {% for cutoff in (landmark.sample_cutoffs(cutoff_count) if audited else []) %}
        {% set worlds = {'removed': 'removed' ~ loop.index, 'altered': 'altered' ~ loop.index} %}
        {% do log('Landmark: time travel to ' ~ cutoff.cutoff_at, info=true) %}
        {% for kind, world in worlds.items() %}
            {% for name, sql in dict(landmark.world_inputs(kind, cutoff), **statements).items() %}
                {% do landmark.create_scratch(world ~ '_' ~ name, sql.replace('@world@_', world ~ '_')) %}
            {% endfor %}
        {% endfor %}
        {% for name in audited %}
            {% set removed = landmark.scratch(worlds.removed ~ '_' ~ name) %}
            {% set others = {'a rebuild with all that came later altered': landmark.scratch(worlds.altered ~ '_' ~ name)} %}
            {% do others.update({'this build': landmark.scratch('built_' ~ name)}) if name in built %}
            {% for words, other in others.items() %}
                {% do findings.append(landmark.compare_worlds(name, name in own, removed, other, words, cutoff)) %}
            {% endfor %}
            {% do findings.append(landmark.compare_worlds(
                name, false, removed, landmark.scratch('built_' ~ name), 'this build', cutoff, only=partly_built[name]
            )) if name in partly_built %}
        {% endfor %}
    {% endfor %}
    {% do run_query('drop schema ' ~ schema ~ ' cascade') %}
    {{ return(findings) }}
{% endmacro %}


{# `only` names the columns to compare, where that is not all of them. #}
{% macro compare_worlds(name, is_own, removed, other, other_words, cutoff, only=none) %}
    {% set columns = adapter.get_columns_in_relation(removed) %}
    {% set is_label = name == 'landmark__label_versions' %}
    {% set names = columns | map(attribute='name') | map('lower') | list %}
    {% set key = ['task', 'customer_id', 'episode_id', 'as_of'] | select('in', names) | list + (['label_version'] if is_label else []) %}
    {% do landmark.fail('the feature model ' ~ name ~ ' needs the columns customer_id and as_of. Select them from landmark__spine.')
        if 'customer_id' not in key or 'as_of' not in key %}
    {% set known_from, hindsight = ('label_available_at', 'label_superseded_at') if is_label else ('as_of', 'is_current') %}
    {# A user's columns are judged in their own model, where a leak quarantines and does not stop the build. #}
    {% set supplied = [] if is_own else landmark.feature_plan().feature_models | map(attribute='features') | sum(start=[]) | map(attribute='name') | list %}
    {% set at = "timestamp '" ~ cutoff.cutoff_at ~ "'" %}

    {% set sql %}
        with
        {%- for side, relation in [('known', removed), ('other', other)] %}
        {{ side }} as (
            select * from {{ relation }}
            where {{ known_from }} <= {{ at }} and customer_id in (select customer_id from {{ landmark.scratch('customers') }})
        ),
        {%- endfor %}

        -- Events at the cut-off come and go between worlds, and with them the rows that they decide.
        lines_at_cutoff as (
            select task from {{ ref('landmark__tasks') }} where decided = 'event' and not {{ landmark.literal(cutoff.is_decision) }}
        ),

        paired as (
            select
                {%- for column in key %}
                coalesce(known.{{ column }}, other.{{ column }}) as {{ column }},
                {%- endfor %}
                known.as_of is null or other.as_of is null as is_lone,
                concat_ws(', ', cast(null as string)
                    {%- for column in columns if column.name | lower not in key + supplied + [hindsight] and (only is none or column.name in only) -%}
                    {%- set ours, theirs = 'known.' ~ adapter.quote(column.name), 'other.' ~ adapter.quote(column.name) %},
                    case
                        when {{ ours }} is distinct from {{ theirs }}
                        {#- A user's floating-point sums may add up in another order. #}
                        {%- if is_own and column.is_float() %}
                            and not coalesce(abs({{ ours }} - {{ theirs }}) <= 1e-9 * (1 + abs({{ ours }})), false)
                        {%- endif %}
                            then {{ landmark.literal(column.name) }}
                    end
                    {%- endfor %}
                ) as guilty
            from known
            full outer join other on {% for column in key %}{{ 'and ' if not loop.first }}known.{{ column }} = other.{{ column }} {% endfor %}
        ),

        -- The sample has other candidates than the whole, so those are compared only between two worlds.
        other_candidates as (
            select task from {{ ref('landmark__tasks') }}
            where per is not null and {{ landmark.literal(other.identifier.startswith('built_')) }}
        ),

        compared as (
            select customer_id, as_of, case when is_lone then 'whether the row exists' else guilty end as guilty
            from paired
            where
                {%- if 'task' in key %}
                (as_of < {{ at }} or task not in (select task from lines_at_cutoff))
                and (not is_lone or task not in (select task from other_candidates))
                {%- else %}
                (as_of < {{ at }} or not is_lone or not exists (select 1 from lines_at_cutoff))
                and (not is_lone or not exists (select 1 from other_candidates))
                {%- endif %}
        )

        select
            'customer ' || customer_id || ' at ' || cast(as_of as string) as snapshot,
            'in ' || guilty as guilty,
            count(*) over () as row_count,
            count(nullif(guilty, '')) over () as differing_count
        from compared
        order by length(guilty) desc, as_of desc, customer_id
        limit 1
    {% endset %}

    {% set row = run_query(sql).rows | first or {'row_count': 0, 'differing_count': 0} %}
    {% set worlds = 'what was known at ' ~ cutoff.cutoff_at ~ ' and ' ~ other_words %}
    {{ return({
        'model': name,
        'is_own': is_own,
        'cutoff_at': cutoff.cutoff_at | string,
        'row_count': row.row_count | int,
        'is_passed': row.differing_count == 0,
        'detail': name ~ ': ' ~ row.row_count ~ ' rows agree between ' ~ worlds ~ '.' if row.differing_count == 0 else
            name ~ ' differs ' ~ row.guilty ~ ' for ' ~ row.snapshot ~ ', between ' ~ worlds ~ ' (' ~ row.differing_count
            ~ ' of ' ~ row.row_count ~ ' rows differ). ' ~ (
                'Date a label no earlier than its watermark and the arrival of all that it counts.' if is_label else
                'Read only rows with event_time < as_of and known_from <= as_of < known_until.'
            ),
    }) }}
{% endmacro %}
