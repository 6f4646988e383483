{# Adds `reader`, the SQL that reads the source's files, and for CSV its `delimiter`. #}
{% macro open_files(source, known_names) %}
    {% set extension = source.path.rsplit('.', 1)[-1] | lower %}
    {% if extension not in ['parquet', 'csv', 'tsv', 'txt', 'gz'] %}
        {% do landmark.fail(
            source.place ~ ' is not a .parquet or .csv file. Save it as one; for a dbt source, write {source: <name>, from: <table>}.'
        ) %}
    {% endif %}
    {% set files = adapter.dispatch('list_files', 'landmark')(source.path) %}
    {% if not files %}
        {% do landmark.fail(
            source.place ~ ': there is no such file. Correct the path; a relative one starts at the folder where dbt runs.'
        ) %}
    {% elif extension == 'parquet' %}
        {% do source.update(reader=adapter.dispatch('parquet_reader', 'landmark')(source.path)) %}
    {% else %}
        {% set tables = [] %}
        {% for file in files %}
            {% set csv = dict(source.csv or {}, file=file, place='landmark_' ~ source.input ~ " '" ~ file ~ "'") %}
            {% do tables.append({'query': landmark.csv_query(csv, known_names), 'names': csv.names}) %}
            {% do source.update(delimiter=csv.delim) %}
        {% endfor %}
        {% do source.update(reader='(' ~ adapter.dispatch('union_by_name', 'landmark')(tables) ~ ')') %}
    {% endif %}
{% endmacro %}


{% macro default__list_files(pattern) %}
    {{ return(run_query('select file from glob(' ~ landmark.literal(pattern) ~ ') order by file').rows | map('first') | list) }}
{% endmacro %}


{% macro default__parquet_reader(pattern) %}
    {{ return('read_parquet(' ~ landmark.literal(pattern) ~ ', union_by_name = true)') }}
{% endmacro %}


{% macro default__union_by_name(tables) %}
    {{ return(tables | join(' union all by name ', 'query')) }}
{% endmacro %}


{# Every column is read as text, so that no guess at a type can change an id or swap a day and a month. #}
{% macro csv_query(csv, known_names) %}
    {% set head = run_query(adapter.dispatch('first_lines', 'landmark')(csv, 30 + csv.get('skip', 0))) %}
    {% set header = landmark.find_header(head.rows | map('first') | list, known_names, csv) %}
    {% if header is none %}
        {% do landmark.fail(
            csv.place ~ ' is empty, or is not UTF-8 text. Export it again, or name its encoding: csv: {encoding: utf-16}.'
        ) %}
    {% endif %}
    {% do csv.update(
        delim=header.delimiter, skip=header.line_number + (0 if csv.names else 1), names=csv.names or landmark.header_names(header.cells)
    ) %}
    {% set reader = adapter.dispatch('aligned_query', 'landmark') if csv.delim == ' ' else adapter.dispatch('delimited_query', 'landmark') %}
    {{ return(reader(csv)) }}
{% endmacro %}


{% macro default__first_lines(csv, count) %}
    {{ return("select coalesce(line, '') from " ~ landmark.read_lines(csv, 'ignore_errors = true') ~ ' limit ' ~ count) }}
{% endmacro %}


{% macro read_csv(csv, options) -%}
    read_csv(
        {{ landmark.literal(csv.file) }}, encoding = {{ landmark.literal(csv.encoding or 'utf-8') }},
        auto_detect = false, header = false, {{ options }}
    )
{%- endmacro %}


{% macro read_lines(csv, options) %}
    {{ return(landmark.read_csv(csv, "columns = {line: 'varchar'}, delim = chr(1), quote = '', strict_mode = false, " ~ options)) }}
{% endmacro %}


{% macro default__delimited_query(csv) %}
    {% set quote = csv.get('quote', '"') %}
    {% set dialect -%}
        skip = {{ csv.skip }}, delim = {{ landmark.literal(csv.delim) }}, nullstr = ['', 'NULL', '\N'],
        quote = {{ landmark.literal(quote) }}, escape = {{ landmark.literal(csv.get('escape', quote)) }},
        columns = { {% for name in csv.names %}{{ landmark.quote_name(name) }}: 'varchar', {% endfor %}}
    {%- endset %}

    {# Padding short rows would also let an open quote swallow the rest of the file, so a strict reading goes first. #}
    {% set query %}
        drop table if exists landmark_csv_errors;
        drop table if exists landmark_csv_scans;
        create or replace temporary table landmark_csv_counts as
        select count(columns(*))
        from {{ landmark.read_csv(csv, dialect ~ ", rejects_table = 'landmark_csv_errors', rejects_scan = 'landmark_csv_scans'") }};
        select cast(error_type as varchar), min(line) from landmark_csv_errors group by 1 order by 2
    {% endset %}
    {% set errors = run_query(query).rows %}
    {% set findings = {
        'INVALID ENCODING': 'is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel). If it has no euro sign or curly '
            ~ 'quotes, csv: {encoding: latin-1} reads it too.',
        'TOO MANY COLUMNS': 'has more cells than the header. Put quotes around values that hold the delimiter.',
        'UNQUOTED VALUE': 'opens a quote that does not close. Correct it, or set csv: {quote: ""} if the file quotes nothing.',
    } %}
    {% for error, line in errors if error != 'MISSING COLUMNS' %}
        {% do landmark.fail(csv.place ~ ': line ' ~ line ~ ' ' ~ findings.get(error, 'is not valid CSV. Correct or remove it.')) %}
    {% endfor %}

    select * from {{ landmark.read_csv(csv, dialect ~ (', null_padding = true, parallel = false' if errors else '')) }}
    where trim(concat(*columns(*))) <> ''
{% endmacro %}


{# Columns that are set apart by runs of spaces. #}
{% macro default__aligned_query(csv) %}
    {% set rows -%}
        (select regexp_split_to_array(trim(line), ' +') as cells from {{ landmark.read_lines(csv, 'skip = ' ~ csv.skip) }})
    {%- endset %}
    {% if run_query('select 1 from ' ~ rows ~ " where cells[1] <> '' and len(cells) <> " ~ csv.names | length ~ ' limit 1').rows %}
        {% do landmark.fail(
            csv.place ~ ' has no commas, semicolons or tabs in its header, and spaces do not divide its rows evenly. '
            ~ 'Name its delimiter, as in csv: {delim: "~"}.'
        ) %}
    {% endif %}

    select {% for name in csv.names %}cells[{{ loop.index }}] as {{ landmark.quote_name(name) }}{{ ', ' if not loop.last }}{% endfor %}
    from {{ rows }}
    where cells[1] <> ''
{% endmacro %}
