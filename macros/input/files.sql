{# Adds `reader`, the SQL that reads the source's file, and for a CSV file its `delimiter`. DuckDB only. #}
{% macro open_file(source, known_names) %}
    {% set path = landmark.literal(source.path) %}
    {% set extension = source.path.rsplit('.', 1)[-1] | lower %}
    {% if extension not in ['parquet', 'csv', 'tsv', 'txt', 'gz'] %}
        {% do landmark.fail(
            source.place ~ ' is not a .parquet or .csv file. Save it as one; for a dbt source, write {source: <name>, from: <table>}.'
        ) %}
    {% elif not run_query('select file from glob(' ~ path ~ ') limit 1').rows %}
        {% do landmark.fail(
            source.place ~ ': there is no such file. Correct the path; a relative one starts at the folder where dbt runs.'
        ) %}
    {% elif extension == 'parquet' %}
        {% do source.update(reader='read_parquet(' ~ path ~ ', union_by_name = true)') %}
    {% else %}
        {% do landmark.open_csv(source, known_names) %}
    {% endif %}
{% endmacro %}


{# Every column is read as text, so that no guess at a type can change an id or swap a day and a month. #}
{% macro open_csv(source, known_names) %}
    {% set options = source.csv or {} %}
    {% set lines %}
        read_csv(
            {{ landmark.literal(source.path) }}, encoding = {{ landmark.literal(options.encoding or 'utf-8') }},
            columns = {'line': 'varchar'}, header = false, auto_detect = false, delim = chr(1), quote = '', strict_mode = false
    {%- endset %}
    {% set head = run_query("select coalesce(line, '') from " ~ lines ~ ', ignore_errors = true) limit 30') %}
    {% set header = landmark.find_header(head.rows | map('first') | list, known_names, options) %}
    {% if header is none %}
        {% do landmark.fail(
            source.place ~ ' is empty, or is not UTF-8 text. Export it again, or name its encoding: csv: {encoding: utf-16}.'
        ) %}
    {% endif %}

    {% set names = options.names or header.cells %}
    {% set skip = header.line_number + (0 if options.names else 1) %}
    {% set reader %}
        {%- if header.delimiter == ' ' -%}
        (
            select {% for name in names %}cells[{{ loop.index }}] as {{ landmark.quote_name(name) }}, {% endfor %}
            from (select regexp_split_to_array(trim(line), ' +') as cells from {{ lines }}, skip = {{ skip }}))
            where cells[1] <> ''
        )
        {%- else -%}
        (
            select * from read_csv(
                {{ landmark.literal(source.path) }}, encoding = {{ landmark.literal(options.encoding or 'utf-8') }},
                skip = {{ header.line_number }}, delim = {{ landmark.literal(header.delimiter) }},
                {% if options.names %}header = false, names = [{{ landmark.literals(names) }}]{% else %}header = true, union_by_name = true{% endif %},
                quote = {{ landmark.literal(options.get('quote', '"')) }},
                escape = {{ landmark.literal(options.get('escape', options.get('quote', '"'))) }},
                comment = '', all_varchar = true, nullstr = ['', 'NULL', '\N'], null_padding = true, parallel = false
            )
            where trim(concat(*columns(*))) <> ''
        )
        {%- endif -%}
    {% endset %}
    {% do source.update(reader=reader, delimiter=header.delimiter) %}
{% endmacro %}


{# The header is the first line that holds two names we look for. Failing that, it is the first line with text. #}
{% macro find_header(lines, known_names, options) %}
    {% set candidates = [] %}
    {% for line in lines %}
        {% if line | trim and options.get('skip', loop.index0) == loop.index0 %}
            {% set delimiters = {} %}
            {% for delimiter in [',', ';', '\t', '|'] if delimiter in line %}
                {% do delimiters.setdefault(line.count(delimiter), delimiter) %}
            {% endfor %}
            {% set delimiter = options.delim or (delimiters[delimiters | max] if delimiters else ' ') %}
            {% set cells = line.split(none if delimiter == ' ' else delimiter) %}
            {% set candidate = {'line_number': loop.index0, 'delimiter': delimiter, 'cells': cells} %}
            {% if not options.names and landmark.name_keys(cells) | select('in', known_names) | list | length >= 2 %}
                {{ return(candidate) }}
            {% endif %}
            {% do candidates.append(candidate) %}
        {% endif %}
    {% endfor %}
    {{ return(candidates[0] if candidates else none) }}
{% endmacro %}
