{# The little that dbt has to know of the vars before any Python has run. Python checks them, in landmark.plan. #}

{% macro version() %}{{ return('0.2.0') }}{% endmacro %}


{% macro fail(message) %}
    {% do exceptions.raise_compiler_error('Landmark: ' ~ message) %}
{% endmacro %}


{# The demo runs only in Landmark's own checkout, and only until events are given. #}
{% macro is_demo() %}
    {{ return(project_name == 'landmark' and var('landmark_events', none) is none) }}
{% endmacro %}


{% macro listed(name, default=none) %}
    {% set value = var('landmark_' ~ name, default) %}
    {{ return([] if value is none else [value] if value is string or value is mapping or value is not sequence else value) }}
{% endmacro %}


{# As JSON: the vars that are set, and the file or relation behind each source. This is what puts the inputs into dbt's graph. #}
{% macro declarations() %}
    {% set declared = {'vars': {}, 'rendered': {}, 'relations': {}, 'snapshots': {}, 'is_demo': landmark.is_demo()} %}
    {% for name in landmark.var_names() %}
        {% do declared.vars.update({name[9:]: var(name, none)}) %}
    {% endfor %}
    {% for input in ['events', 'attributes', 'episodes', 'identities', 'watermarks'] %}
        {% for source in landmark.listed(input, 'landmark__demo_' ~ input if declared.is_demo and input != 'watermarks' else none) %}
            {% do declared.relations.setdefault(input, []).append(landmark.locate(source if source is mapping else {'from': source}, declared)) %}
        {% endfor %}
    {% endfor %}
    {% set publish = var('landmark_publish', none) %}
    {% for text in (publish.values() if publish is mapping else []) %}{% do landmark.render_name(text, declared) %}{% endfor %}
    {# YAML turns an unquoted date into an object that JSON cannot hold. Its text form gives it away at any depth. #}
    {% for name, value in declared.vars.items() %}
        {% for date in modules.re.findall('datetime[.]date(?:time)?[(](\\d+), (\\d+), (\\d+)', [value] | string) %}
            {% do landmark.fail('landmark_{} holds a date without quotes. Put quotes around {}-{:0>2}-{:0>2}.'.format(name, *date)) %}
        {% endfor %}
    {% endfor %}
    {{ return(tojson(declared)) }}
{% endmacro %}


{# dbt has no list of vars, so this reads the projects behind `var`. A project may itself be named landmark_something. #}
{% macro var_names() %}
    {% set names = (invocation_args_dict.vars or {}) | list %}
    {% for project in (var.packages_for_node() if var.packages_for_node is defined else []) %}
        {% set scopes = project.vars.to_dict() %}
        {% do names.extend(scopes | list + (scopes.landmark or {}) | list) %}
    {% endfor %}
    {% set ours = [] %}
    {% for name in names | unique(case_sensitive=true) if name is string and name.lower().startswith('landmark_') and name not in context %}
        {% do landmark.fail("the var '" ~ name ~ "' is unknown. Write it in lower case.") if name != name.lower() %}
        {% do ours.append(name) %}
    {% endfor %}
    {{ return(ours) }}
{% endmacro %}


{# A source's relation, or none for a file, another warehouse's table, an ephemeral model, or a declaration that Python will refuse. #}
{% macro locate(source, declared) %}
    {% if source['from'] is not string or not source['from'] or source.get('source') is not in [none, source.get('source') | string] %}
        {{ return(none) }}
    {% endif %}
    {% set origin = landmark.render_name(source['from'], declared) %}
    {% set connection = landmark.render_name(source.get('connection'), declared) %}
    {% if connection is not none or not origin or (not source.source and modules.re.search('[./\\\\]', origin)) %}
        {{ return(none) }}
    {% endif %}
    {# Naming the root project keeps dbt from warning that a package depends on it. #}
    {% set relation = builtins.source(source.source, origin) if source.source else ref(source.package or project_name, origin) %}
    {% for node in (graph.nodes.values() if execute else []) if node.resource_type == 'snapshot' and node.relation_name == relation.render() %}
        {% do declared.snapshots.update({node.relation_name: node.config.snapshot_meta_column_names or {} }) %}
    {% endfor %}
    {{ return(none if relation.is_cte else relation.render()) }}
{% endmacro %}


{# dbt renders a var that is a string, but not the strings inside one. #}
{% macro render_name(text, declared) %}
    {% if text is string and '{{' in text %}
        {% do declared.rendered.update({text: render(text)}) %}
        {{ return(declared.rendered[text]) }}
    {% endif %}
    {{ return(text) }}
{% endmacro %}
