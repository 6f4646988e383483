{# Names match whatever their case, spaces and punctuation. #}
{% macro name_keys(names) %}
    {% set keys = [] %}
    {% for name in names %}
        {% do keys.append(modules.re.sub('[\\W_]+', '', name | string | lower)) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}


{% macro quote_name(name) %}
    {% set mark = adapter.quote('')[0] %}
    {{ return(mark ~ name | string | replace(mark, mark ~ mark) ~ mark) }}
{% endmacro %}


{# The columns of a query, each with its quoted `sql`, its `alias` in snake case and the `family` of its type. #}
{% macro describe_columns(query) %}
    {% set families = {
        '(TIMESTAMP|DATE)\\w*': 'time', adapter.dispatch('instant_type', 'landmark')(): 'instant',
        'U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?': 'integer', 'DOUBLE|FLOAT|DECIMAL[\\d(, )]*': 'fraction', 'VARCHAR|STRING': 'text',
    } %}
    {% set rows = run_query('describe ' ~ query).rows %}
    {% set keys = landmark.name_keys(rows | map('first')) %}
    {% set columns = [] %}
    {% for row in rows %}
        {% set column = {
            'name': row[0], 'key': keys[loop.index0], 'sql': landmark.quote_name(row[0]), 'family': 'other',
            'alias': modules.re.sub('\\W+', '_', row[0] | lower).strip('_') or 'column' ~ loop.index,
        } %}
        {% for pattern, family in families.items() if modules.re.fullmatch(pattern, row[1] | upper) %}
            {% do column.update(family=family) %}
        {% endfor %}
        {% do columns.append(column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro find_column(source, name, is_required=true, advice='Correct the name.') %}
    {% set found = source.found | selectattr('key', 'eq', landmark.name_keys([name])[0]) | list %}
    {% set found = (found | selectattr('name', 'eq', name) | list) or found %}
    {% if found | length > 1 %}
        {% do landmark.fail(
            source.place ~ ' has several columns that could be ' ~ name ~ ': ' ~ found | join(', ', 'name')
            ~ '. Name the right one under `columns`.'
        ) %}
    {% elif is_required and not found %}
        {% do landmark.fail(
            source.place ~ " has no column '" ~ name ~ "'. Its columns are: " ~ source.found | join(', ', 'name') ~ '. ' ~ advice
        ) %}
    {% endif %}
    {{ return(found[0] if found else none) }}
{% endmacro %}


{# Opens a source. Adds the columns `found`, the `contract` that it meets and `mapped`: where each column comes from. #}
{% macro map_columns(source, contract) %}
    {% set declared = dict(source.columns or {}) %}
    {% if source.path %}
        {% do landmark.open_files(source, landmark.name_keys(contract.columns | list + declared.values() | select('string') | list)) %}
    {% elif source.relation.is_cte %}
        {% do landmark.fail(source.place ~ ' is an ephemeral model, whose columns cannot be read. Make it a view.') %}
    {% else %}
        {% do source.update(reader=source.relation | string) %}
    {% endif %}
    {% do source.update(found=landmark.describe_columns('select * from ' ~ source.reader)) %}

    {% set keys = source.found | map(attribute='key') | list %}
    {% set is_long = 'attribute' in keys or 'attribute' in declared or source.attribute %}
    {% if source.input == 'attributes' and (source.fields or ('dbtvalidfrom' in keys and not is_long)) %}
        {% set contract = landmark.versions_contract() %}
        {% for name in ['valid_from', 'valid_to', 'is_deleted'] if 'dbt' ~ name | replace('_', '') in keys %}
            {% do declared.setdefault(name, 'dbt_' ~ name) %}
        {% endfor %}
    {% endif %}

    {% set mapped = {} %}
    {% for name, kind in contract.columns.items() %}
        {% set origin = declared.get(name, name) %}
        {% if name == contract.type and source[name] %}
            {% set column = {'sql': landmark.type_expression(source[name]), 'family': 'text', 'is_expression': true} %}
        {% elif origin is mapping %}
            {% set column = {'sql': origin.sql | string, 'is_expression': true} %}
        {% elif origin is none and name not in contract.required %}
            {% set column = none %}
        {% else %}
            {% set is_replaced = name == 'customer_id' and source.input == 'events' and ('visitorid' in keys or declared.visitor_id) %}
            {% set column = landmark.find_column(
                source, origin or name, name in declared or (name in contract.required and not is_replaced),
                'Say which one holds it: {from: ' ~ source['from'] ~ ', columns: {' ~ name ~ ': <column>}}'
                ~ (', or give every row the same, such as `' ~ name ~ ': '
                    ~ {'attribute': 'plan', 'episode_type': 'subscription'}.get(name, 'purchase') ~ '` beside `from`.'
                    if name == contract.type else '.')
            ) %}
        {% endif %}
        {% if column %}
            {% do mapped.update({name: dict(column, kind=kind)}) %}
        {% endif %}
    {% endfor %}
    {% do source.update(contract=contract, mapped=mapped) %}
    {% do source.update(fields=landmark.map_fields(source), numbers=landmark.map_numbers(source)) %}
{% endmacro %}


{# A constant, or the first name whose condition holds. #}
{% macro type_expression(declaration) -%}
    {%- if declaration is string -%}
        {{ landmark.literal(declaration) }}
    {%- else -%}
        case {% for name, condition in declaration.items() %}when ({{ condition }}) then {{ landmark.literal(name | string) }} {% endfor %}end
    {%- endif -%}
{%- endmacro %}


{# An episode's own fields, or the attributes of a wide table: the listed columns, or else all that are left. #}
{% macro map_fields(source) %}
    {% set columns = [] %}
    {% if 'fields' in source %}
        {% for name in landmark.as_list(source.fields) %}
            {% do columns.append(landmark.find_column(source, name, advice='Correct `fields`.')) %}
        {% endfor %}
    {% elif source.input == 'episodes' or source.contract.is_wide %}
        {% set taken = source.mapped.values() | map(attribute='key', default='') | list + landmark.name_keys(source.contract.columns) %}
        {# Whatever an episode's end is computed from was not known at its start. #}
        {% set end_sql = [source.mapped.ended_at, source.mapped.end_available_at] | select | join(' ', 'sql') %}
        {% set taken = taken + landmark.name_keys(modules.re.findall('"[^"]+"|\\w+', end_sql)) %}
        {% for column in source.found if column.key not in taken and not modules.re.match('dbt_|column\\d+$', column.alias) %}
            {% do columns.append(column) if not (source.contract.is_wide and column.family in ['time', 'instant']) %}
        {% endfor %}
    {% endif %}
    {% if source.contract.is_wide and not columns %}
        {% do landmark.fail(source.place ~ ' has no column that could be an attribute. List them under `fields`.') %}
    {% endif %}

    {% set fields = {} %}
    {% for column in columns if column.alias not in source.contract.columns %}
        {% set is_number = source.input == 'episodes' and column.family in ['integer', 'fraction'] %}
        {% do fields.update({column.alias: dict(column, kind='double' if is_number else 'text')}) %}
    {% endfor %}
    {{ return(fields) }}
{% endmacro %}


{# Text columns that the source's own SQL reads as numbers. #}
{% macro map_numbers(source) %}
    {% set numbers = {} %}
    {% for name in landmark.as_list(source.numbers) %}
        {% set column = landmark.find_column(source, name, advice='Correct `numbers`.') %}
        {% do numbers.update({column.alias: dict(column, kind='double')}) %}
    {% endfor %}
    {{ return(numbers) }}
{% endmacro %}
