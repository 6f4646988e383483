{# The sources of one input, validated. The var holds a name, a path, a mapping, or a list of those. #}
{% macro input_sources(input) %}
    {% set declarations = landmark.as_list(landmark.setting(input)) %}
    {% set sources = [] %}
    {% for declaration in declarations %}
        {% set place = 'landmark_' ~ input ~ (' (source ' ~ loop.index ~ ')' if loop.length > 1 else '') %}
        {% set declaration = {'from': declaration} if declaration is string else declaration %}
        {% do landmark.check_source(declaration, input, place) %}

        {# dbt renders a var that is a string, but not the strings inside one. #}
        {% set origin = render(declaration['from']) if '{{' in declaration['from'] else declaration['from'] %}
        {% set label = declaration.source ~ '.' ~ origin if declaration.source else origin %}
        {% set source = dict(declaration, input=input, number=loop.index, place=place ~ " '" ~ label ~ "'") %}
        {% do source.update(origin=origin, label=label, timezone=declaration.timezone or landmark.setting('timezone')) %}
        {% if source.timezone is not string or source.timezone not in modules.pytz.all_timezones_set %}
            {% do landmark.fail(
                place ~ " has the unknown time zone '" ~ source.timezone ~ "'. Give a name such as Europe/London or UTC."
            ) %}
        {% endif %}
        {% do sources.append(source) %}
    {% endfor %}
    {{ return(sources) }}
{% endmacro %}


{# Adds the `path` or the `relation` that a source stands for. This is what puts it into dbt's graph. #}
{% macro locate_source(source) %}
    {% if source.source %}
        {% do source.update(relation=builtins.source(source.source, source.origin)) %}
    {% elif modules.re.search('[./\\\\]', source.origin) %}
        {% do source.update(path=source.origin) %}
    {% else %}
        {# Naming the root project keeps dbt from warning that a package depends on it. #}
        {% do source.update(relation=ref(source.package or project_name, source.origin)) %}
    {% endif %}
{% endmacro %}


{% macro check_source(declaration, input, place) %}
    {% set contract = landmark.input_contracts()[input] %}
    {% do landmark.check_keys(
        declaration,
        ['from', 'source', 'package', 'columns', 'where', 'numbers', 'timezone', 'time_format', 'decimal_separator', 'csv']
            + ([contract.type] if contract.type else [])
            + (['fields'] if input in ['attributes', 'episodes'] else [])
            + (['backfilled_until'] if input != 'watermarks' else []),
        place
    ) %}
    {% if declaration['from'] is not string or not declaration['from'] %}
        {% do landmark.fail(place ~ ' needs `from`: the name of a model, seed or source table, or the path of a file.') %}
    {% endif %}
    {% for key in ['source', 'package', 'where', 'time_format'] if key in declaration and declaration[key] is not string %}
        {% do landmark.fail(place ~ ': `' ~ key ~ '` must be text. Put it in quotes.') %}
    {% endfor %}

    {% set columns = declaration.get('columns', {}) %}
    {% set valid = landmark.input_contract(input).columns %}
    {% do valid.update(landmark.versions_contract().columns if input == 'attributes' else {}) %}
    {% do landmark.check_keys(columns, valid | list, place ~ ' columns') %}
    {% for name, origin in columns.items() if origin is not none and origin is not string %}
        {% if origin is not mapping or origin | list != ['sql'] %}
            {% do landmark.fail(place ~ ' columns: give ' ~ name ~ ' a column name in quotes, {sql: "..."} or null.') %}
        {% endif %}
    {% endfor %}
    {% if contract.type in declaration and declaration[contract.type] is not string and declaration[contract.type] is not mapping %}
        {% do landmark.fail(place ~ ': `' ~ contract.type ~ '` must be one name, or a mapping from names to SQL conditions.') %}
    {% endif %}

    {% do landmark.check_keys(declaration.get('csv', {}), ['delim', 'quote', 'escape', 'skip', 'encoding', 'names'], place ~ ' csv') %}
    {% do landmark.check_choice(declaration.get('decimal_separator', '.'), ['.', ','], place ~ ' decimal_separator') %}
    {% if 'time_format' in declaration and '%' not in declaration.time_format %}
        {% do landmark.check_choice(
            declaration.time_format,
            ['day_first', 'month_first', 'epoch_seconds', 'epoch_milliseconds', 'epoch_microseconds', 'excel_days', 'a pattern such as %d/%m/%y'],
            place ~ ' time_format'
        ) %}
    {% endif %}
    {% do landmark.check_time(declaration.get('backfilled_until'), place ~ ' backfilled_until') %}
{% endmacro %}


{# False where dbt only compiles: the inputs may not exist yet, so empty, typed rows stand in for them. #}
{% macro is_reading_inputs() %}
    {{ return(execute and flags.WHICH not in ['compile', 'generate']) }}
{% endmacro %}
