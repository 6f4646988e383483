{#
    What is read from the real build, and why. A table with `readers` knows the future, so no other model may read it.
    One that `is_rebuilt` travels, but from counts that a world alters too little to catch any reader's leak.
#}
{% macro exempt_models() %}
    {{ return({
        'landmark__tasks': {'reason': 'declarations, not data'},
        'landmark__task_feeds': {'reason': 'declarations, not data'},
        'landmark__population_rules': {'reason': 'declarations, not data'},
        'landmark__campaigns': {'reason': 'declarations, not data'},
        'landmark__plan': {'reason': 'declarations, not data'},
        'landmark__spine_size': {'reason': 'it only stops a spine that is too large', 'readers': ['landmark__spine', 'landmark__holdings']},
        'landmark__assigned_candidates': {'reason': 'each was a candidate at its snapshot', 'readers': ['landmark__candidates']},
        'landmark__vocabulary': {'reason': 'it only names the event types that a rule may match', 'readers': ['landmark__memberships']},
        'landmark__feature_plan': {
            'reason': 'it decides the columns, which must be the same in every world',
            'readers': [
                'landmark__facts', 'landmark__features', 'landmark__episode_activity', 'landmark__episode_features',
                'landmark__pair_features', 'landmark__unknown_windows',
            ],
        },
        'landmark__arrival_hours': {
            'reason': 'a sample has other counts, so the real ones are cut at the cut-off',
            'readers': ['landmark__due_days', 'landmark__missing_days'],
        },
        'landmark__input_watermarks': {'reason': 'they are cut at the cut-off', 'readers': ['landmark__missing_days']},
        'landmark__due_days': {'is_rebuilt': true, 'readers': ['landmark__missing_days', 'landmark__unknown_windows']},
        'landmark__missing_days': {
            'is_rebuilt': true, 'readers': ['landmark__silences', 'landmark__label_windows', 'landmark__unknown_windows'],
        },
        'landmark__silences': {'is_rebuilt': true, 'readers': ['landmark__outcomes']},
        'landmark__feed_days': {'reason': 'in a sample, feeds start on other days', 'readers': ['landmark__features']},
        'landmark__unknown_windows': {'is_rebuilt': true, 'readers': ['landmark__features']},
    }) }}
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


{% macro never() %}{{ return(false) }}{% endmacro %}


{#
    Adds a node's SQL to `plan.statements`, after all that it is rebuilt from. Returns what prevents that, as
    "<model> reads <table>": anything on the way that is not swapped, exempt or a SQL model with parents.
#}
{% macro plan_rebuild(node, reader, plan) %}
    {% set exemption = landmark.exempt_models().get(node.name) %}
    {% set exemption = none if exemption and exemption.is_rebuilt and reader in exemption.readers else exemption %}
    {% set is_given = reader in exemption.get('readers', [reader]) if exemption else node.name in landmark.travelling_inputs() %}
    {% if is_given or node.name in plan.timeless %}
        {{ return([]) }}
    {% elif exemption or node in plan.state or node.resource_type != 'model' or node.language != 'sql' or not node.depends_on.nodes %}
        {{ return([reader ~ ' reads ' ~ node.name]) }}
    {% elif node.name not in plan.obstacles %}
        {% set obstacles = plan.obstacles.setdefault(node.name, []) %}
        {% for id in node.depends_on.nodes %}
            {% set parent = graph.nodes.get(id) or graph.sources[id] %}
            {% set found = landmark.plan_rebuild(parent, node.name, plan) %}
            {# A listed feature model is judged by itself, where a fault quarantines and does not stop the build. #}
            {% do obstacles.extend(found) if not (node.name.startswith('landmark__') and parent.name in plan.own) %}
        {% endfor %}
        {% set sql = '' if obstacles else render(
            '{' ~ '% set ref, is_incremental = landmark.graph_ref, landmark.never %' ~ '}' ~ node.raw_code
        ) %}
        {# State is read without a ref, so only the SQL shows it. #}
        {% for table in plan.state if table.relation_name in sql %}
            {% do obstacles.append(node.name ~ ' reads ' ~ table.name) %}
        {% endfor %}
        {% do plan.statements.update({node.name: sql}) if not obstacles %}
    {% endif %}
    {{ return(plan.obstacles[node.name] | unique | list) }}
{% endmacro %}


{% macro scratch(name=none) %}
    {% set home = ref('landmark__spine') %}
    {{ return(api.Relation.create(database=home.database, schema=home.schema ~ '_landmark_scratch', identifier=name)) }}
{% endmacro %}


{# The SQL is an argument, or the body of a call block. #}
{% macro create_scratch(name, sql=none) %}
    {% do run_query('create table ' ~ landmark.scratch(name) ~ ' as\n' ~ (sql or caller())) %}
{% endmacro %}


{# Points `statements` at the scratch tables of a world that `@world@` stands for. #}
{% macro swap_relations(statements) %}
    {% for table in landmark.travelling_inputs() + statements | list %}
        {% set real, swapped = landmark.graph_ref(table) | string, landmark.scratch('@world@_' ~ table) | string %}
        {% for name, sql in statements.items() if real in sql %}
            {% do statements.update({name: modules.re.split(modules.re.escape(real) ~ '(?!\\w)', sql) | join(swapped)}) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
