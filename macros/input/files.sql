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
    {% set file = landmark.literal(source.path) ~ ', encoding = ' ~ landmark.literal(options.encoding or 'utf-8') %}
    {% set lines = file ~ ", columns = {'line': 'varchar'}, auto_detect = false, delim = chr(1), quote = '', strict_mode = false" %}
    {% set head = run_query("select coalesce(line, '') from read_csv(" ~ lines ~ ', ignore_errors = true) limit 30') %}
    {% set header = landmark.find_header(head.rows | map('first') | list, known_names, options) %}
    {% if header is none %}
        {% do landmark.fail(
            source.place ~ ' is empty, or is not UTF-8 text. Export it again, or name its encoding: csv: {encoding: utf-16}.'
        ) %}
    {% endif %}
    {% set names = options.names or header.cells %}

    {% if header.delimiter == ' ' %}
        {% set reader -%}
        (
            select {% for name in names %}cells[{{ loop.index }}] as {{ landmark.quote_name(name) }}{{ ', ' if not loop.last }}{% endfor %}
            from (
                select regexp_split_to_array(trim(line), ' +') as cells
                from read_csv({{ lines }}, skip = {{ header.line_number + (0 if options.names else 1) }})
            )
            where cells[1] <> ''
        )
        {%- endset %}
        {% set misfits = 'select count(*) from read_csv(' ~ lines ~ ', skip = ' ~ header.line_number
            ~ ") where len(regexp_split_to_array(trim(line), ' +')) > " ~ names | length %}
        {% if run_query(misfits).rows[0][0] %}
            {% do landmark.fail(
                source.place ~ ' has no commas, semicolons or tabs in its header, and spaces do not divide its rows evenly. '
                ~ 'Name its delimiter, as in csv: {delim: "~"}, or its encoding, as in csv: {encoding: utf-16}.'
            ) %}
        {% endif %}
    {% else %}
        {% set quote = options.get('quote', '"') %}
        {% set dialect -%}
            {{ file }}, skip = {{ header.line_number }}, header = {{ not options.names }}, comment = '',
            delim = {{ landmark.literal(header.delimiter) }},
            quote = {{ landmark.literal(quote) }}, escape = {{ landmark.literal(options.get('escape', quote)) }}
        {%- endset %}
        {% do landmark.check_csv_rows(source, dialect, names | length) %}
        {% set reader -%}
        (
            select * from read_csv(
                {{ dialect }}, {{ 'names = [' ~ landmark.literals(names) ~ ']' if options.names else 'union_by_name = true' }},
                all_varchar = true, nullstr = ['', 'NULL', '\N'], null_padding = true, parallel = false
            )
            where trim(concat(*columns(*))) <> ''
        )
        {%- endset %}
    {% endif %}
    {% do source.update(reader=reader, delimiter=header.delimiter) %}
{% endmacro %}


{# The reader pads short rows, and in that mode would let shifted cells or an open quote pass. So a strict one goes first. #}
{% macro check_csv_rows(source, dialect, width) %}
    {% set query %}
        drop table if exists landmark_csv_errors;
        drop table if exists landmark_csv_scans;
        create or replace temporary table landmark_csv_count as
        select count(columns(*)) from read_csv(
            {{ dialect }}, auto_detect = false, columns = { {% for number in range(width) %}c{{ number }}: 'varchar', {% endfor %} },
            store_rejects = true, rejects_table = 'landmark_csv_errors', rejects_scan = 'landmark_csv_scans'
        );
        select line, cast(error_type as varchar) from landmark_csv_errors where error_type <> 'MISSING COLUMNS' order by all limit 1
    {% endset %}
    {% set findings = {
        'INVALID ENCODING': 'is not UTF-8 text. Save the file as UTF-8, or name its encoding, as in csv: {encoding: latin-1}.',
        'TOO MANY COLUMNS': 'has more cells than the header. Put quotes around values that hold the delimiter.',
        'UNQUOTED VALUE': 'opens a quote that does not close. Correct it, or set csv: {quote: ""} if the file quotes nothing.',
    } %}
    {% for line, error in run_query(query).rows %}
        {% do landmark.fail(
            source.place ~ ': line ' ~ line ~ ' '
            ~ findings.get(error, 'is not valid CSV. Check that all lines end alike, or save the file again.')
        ) %}
    {% endfor %}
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
            {% set cells = line.split() if delimiter == ' ' else landmark.split_cells(line, delimiter) %}
            {% set candidate = {'line_number': loop.index0, 'delimiter': delimiter, 'cells': cells} %}
            {% if not options.names and landmark.name_keys(cells) | select('in', known_names) | list | length >= 2 %}
                {{ return(candidate) }}
            {% endif %}
            {% do candidates.append(candidate) %}
        {% endif %}
    {% endfor %}
    {{ return(candidates[0] if candidates else none) }}
{% endmacro %}


{% macro split_cells(line, delimiter) %}
    {{ return(modules.re.split(modules.re.escape(delimiter) ~ '(?=(?:[^"]*"[^"]*")*[^"]*$)', line)) }}
{% endmacro %}
