{# What Python planned, by part. Until a plan is built, as when dbt only parses or compiles, every list in it is empty. #}

{% macro plan() %}
    {{ return(landmark.read_plan(ref('landmark__plan'), {'settings': {}, 'roles': {}, 'period': {'step_us': 1}, 'contracts': {} })) }}
{% endmacro %}


{% macro input_plan() %}
    {{ return(landmark.read_plan(ref('landmark__input_plan'), {'inputs': {} })) }}
{% endmacro %}


{% macro feature_plan() %}
    {% set plan = landmark.read_plan(ref('landmark__feature_plan'), {'pause_us': 0, 'line_histories': {}, 'feature_models': []}) %}
    {% set relations = landmark.feature_model_refs() %}
    {% for own in plan.feature_models %}{% do own.update(relation=relations[own.name]) %}{% endfor %}
    {{ return(plan) }}
{% endmacro %}


{% macro feature_model_refs() %}
    {% set relations = {} %}
    {% for name in landmark.listed('feature_models') %}{% do relations.update({name: ref(project_name, name)}) %}{% endfor %}
    {{ return(relations) }}
{% endmacro %}


{% macro read_plan(relation, plan) %}
    {# Rendered by hand, since --empty would cut a ref down to no rows. #}
    {% for part, definition in landmark.query_rows(relation, 'select part, definition from ' ~ relation.render()) %}
        {% do plan.update({part: fromjson(definition)}) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{# For a command that runs a model's SQL with nothing built. #}
{% macro rendered(code) %}{{ return(render(code)) }}{% endmacro %}
