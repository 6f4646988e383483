{# Reading an input's files on Spark. Each is read through a temporary view. #}

{% macro spark__list_files(pattern) %}
    {{ return(adapter.list_files(pattern)) }}
{% endmacro %}


{% macro spark__parquet_reader(pattern) %}
    {{ return(landmark.file_view('parquet', {'path': pattern, 'mergeSchema': 'true'})) }}
{% endmacro %}


{% macro spark__union_by_name(tables) %}
    {% set names = tables | map(attribute='names') | sum(start=[]) | unique | list %}
    {% for table in tables %}
    select
        {%- for name in names %}
        {{ 'cast(null as string) as ' if name | lower not in table.names | map('lower') }}{{ landmark.quote_name(name) }}{{ ',' if not loop.last }}
        {%- endfor %}
    from ({{ table.query }})
    {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}


{% macro spark__first_lines(csv, count) %}
    {% if (csv.encoding or 'utf-8') | lower != 'utf-8' %}
        {% do landmark.refuse_on_spark(csv, 'is in the encoding ' ~ csv.encoding) %}
    {% endif %}
    {{ return('select make_valid_utf8(value) from ' ~ landmark.file_view('text', {'path': csv.file}) ~ ' limit ' ~ count) }}
{% endmacro %}


{% macro spark__aligned_query(csv) %}
    {% do landmark.refuse_on_spark(csv, 'has no commas, semicolons or tabs in its header') %}
{% endmacro %}


{# Spark's reader would pad, cut or shift a bad line in silence, so every line is checked against the header first. #}
{% macro spark__delimited_query(csv) %}
    {% if csv.skip > 1 %}
        {% do landmark.refuse_on_spark(csv, 'has lines above its header') %}
    {% endif %}
    {% set quote = csv.get('quote', '"') %}
    {% set escape = csv.get('escape', quote) %}
    {% set q, e, d = modules.re.escape(quote), modules.re.escape(escape), modules.re.escape(csv.delim) %}
    {% set cell = '(?:' ~ q ~ '(?:[^' ~ q ~ e ~ ']++|' ~ e ~ '[' ~ q ~ e ~ '])*+' ~ q ~ '|(?!' ~ q ~ ')[^' ~ d ~ ']*+)' if quote else '[^' ~ d ~ ']*+' %}
    {% set whole_line = '^(?:[\\s' ~ d ~ ']*|' ~ cell ~ '(?:' ~ d ~ cell ~ '){' ~ (csv.names | length - 1) ~ '})$' %}
    {% set query %}
        select is_valid_utf8(value), left(make_valid_utf8(value), 80)
        from {{ landmark.file_view('text', {'path': csv.file}) }}
        where not (is_valid_utf8(value) and {{ landmark.text_matches('value', whole_line) }})
        limit 1
    {% endset %}
    {% for is_text, line in run_query(query).rows %}
        {% do landmark.fail(csv.place ~ " is not UTF-8 text, as in the line '" ~ line ~ "'. Save the file as UTF-8.") if not is_text %}
        {% do landmark.fail(
            csv.place ~ ": the line '" ~ line ~ "' does not hold " ~ csv.names | length ~ ' whole cells. Correct it. '
            ~ 'Short rows and line breaks inside quotes can be read on DuckDB only; for Spark, save such a file as Parquet.'
        ) %}
    {% endfor %}

    {% set cells = [] %}
    {% for name in csv.names %}{% do cells.append('c' ~ loop.index) %}{% endfor %}
    {% set view = landmark.file_view('csv', {
        'path': csv.file, 'sep': csv.delim, 'quote': quote, 'escape': escape or '"', 'header': 'true' if csv.skip else 'false',
    }, cells) %}
    select
        {%- for name in csv.names %}
        case when c{{ loop.index }} not in ('', 'NULL', '\\N') then c{{ loop.index }} end as {{ landmark.quote_name(name) }}
        {{- ',' if not loop.last }}
        {%- endfor %}
    from {{ view }}
    where trim(concat_ws('', {{ cells | join(', ') }})) <> ''
{% endmacro %}


{% macro file_view(format, options, text_columns=[]) %}
    {% set name = 'landmark_file_' ~ local_md5(tojson([format, options, text_columns])) %}
    {% set statement %}
        create or replace temporary view {{ name }}
        {% if text_columns %}({{ text_columns | join(' string, ') }} string){% endif %}
        using {{ format }}
        options ({% for key, value in options.items() %}{{ key }} {{ landmark.literal(value) }}{{ ', ' if not loop.last }}{% endfor %})
    {% endset %}
    {% do run_query(statement) %}
    {{ return(name) }}
{% endmacro %}


{% macro refuse_on_spark(csv, finding) %}
    {% do landmark.fail(
        csv.place ~ ' ' ~ finding ~ '. Only DuckDB can read that: for Spark, save it as Parquet, or as UTF-8 CSV that starts with its header.'
    ) %}
{% endmacro %}
