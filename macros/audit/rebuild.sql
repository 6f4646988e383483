{# The inputs that time travel swaps, and Landmark's models that can be rebuilt from them. #}
{% macro travelling_inputs() %}
    {{ return([
        'landmark__clock', 'landmark__input_events', 'landmark__input_attributes', 'landmark__input_episodes',
        'landmark__input_identities', 'landmark__contacts', 'landmark__calendar', 'landmark__task_watermarks',
    ]) }}
{% endmacro %}


{% macro travelling_models() %}
    {{ return([
        'landmark__links', 'landmark__event_versions', 'landmark__events', 'landmark__attributes', 'landmark__lines',
        'landmark__memberships', 'landmark__spine', 'landmark__facts', 'landmark__features', 'landmark__episode_features',
        'landmark__outcome_events', 'landmark__returns', 'landmark__label_windows', 'landmark__outcomes',
        'landmark__label_versions', 'landmark__labels',
    ]) }}
{% endmacro %}


{% macro graph_node(name) %}
    {% for node in graph.nodes.values() if node.name == name and node.resource_type in ['model', 'seed', 'snapshot'] %}
        {{ return(node) }}
    {% endfor %}
    {% do landmark.fail("there is no model named '" ~ name ~ "'. Give the name of its file, without .sql.") %}
{% endmacro %}


{# Stands in for `ref` in a rebuilt model, which may name parents that the running node does not declare. #}
{% macro graph_ref() %}
    {% set node = landmark.graph_node(varargs[-1]) %}
    {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias)) }}
{% endmacro %}


{% macro never() %}
    {{ return(false) }}
{% endmacro %}


{#
    Adds a node to `plan.nodes` after all that it is rebuilt from. What a user's model reads that cannot be taken
    back in time goes to `plan.unclocked`.
#}
{% macro plan_rebuild(node, plan, is_read_by_user) %}
    {% set is_landmarks = node.package_name == 'landmark' and node.name.startswith('landmark__') %}
    {% set fixed = landmark.travelling_inputs() + ['landmark__tasks'] + landmark.as_list(landmark.setting('timeless_tables')) %}
    {% if node.name in fixed or node.name in plan.nodes %}
        {{ return(plan) }}
    {% endif %}
    {% set is_own_sql = not is_landmarks and node.resource_type == 'model' and node.language == 'sql' and node.depends_on.nodes %}
    {% if is_own_sql or node.name in landmark.travelling_models() %}
        {% for parent in node.depends_on.nodes %}
            {% do landmark.plan_rebuild(graph.nodes.get(parent) or graph.sources[parent], plan, not is_landmarks) %}
        {% endfor %}
        {% do plan.nodes.update({node.name: node}) %}
    {% elif is_read_by_user %}
        {% do plan.unclocked.append(node.name) %}
    {% endif %}
    {{ return(plan) }}
{% endmacro %}


{% macro scratch(name=none) %}
    {% set home = ref('landmark__spine') %}
    {{ return(api.Relation.create(database=home.database, schema=home.schema ~ '_landmark_scratch', identifier=name)) }}
{% endmacro %}


{% macro create_scratch(name, sql) %}
    {% do run_query('create table ' ~ landmark.scratch(name) ~ ' as\n' ~ sql) %}
{% endmacro %}


{# Each node's own SQL, reading and named for the scratch tables of a world that `@world@` stands for. #}
{% macro rebuild_statements(nodes) %}
    {% set swaps = {} %}
    {% for name in landmark.travelling_inputs() + nodes | list %}
        {% do swaps.update({landmark.graph_ref(name) | string: landmark.scratch('@world@_' ~ name) | string}) %}
    {% endfor %}
    {% set statements = {} %}
    {% for name, node in nodes.items() %}
        {% set code = namespace(sql=render(
            '{' ~ '% set ref, is_incremental = landmark.graph_ref, landmark.never %' ~ '}' ~ node.raw_code
        )) %}
        {% for real, swapped in swaps.items() if real in code.sql %}
            {% set code.sql = modules.re.split(modules.re.escape(real) ~ '(?!\\w)', code.sql) | join(swapped) %}
        {% endfor %}
        {% do statements.update({name: code.sql}) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}
