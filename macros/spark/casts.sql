{# Spark's spelling of the macros that read an input's values. #}

{% macro spark__instant_type() %}
    {{ return('TIMESTAMP') }}
{% endmacro %}


{# Spark reads an offset only after seconds. #}
{% macro spark__try_instant(text) -%}
    try_cast({{ landmark.text_replace(text, '([T ][0-9]+:[0-9]+)([-+])', '\\1:00\\2') }} as timestamp_ltz)
{%- endmacro %}


{% macro spark__to_utc(timestamp, timezone) -%}
    convert_timezone({{ landmark.literal(timezone) }}, 'UTC', {{ timestamp }})
{%- endmacro %}


{% macro spark__text_matches(text, pattern) -%}
    regexp_like({{ text }}, {{ landmark.literal(pattern) }})
{%- endmacro %}


{% macro spark__text_replace(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ landmark.literal(pattern) }}, {{ landmark.literal(replacement.replace('\\', '$')) }})
{%- endmacro %}


{# A time with an offset is read as an instant; the session's zone is UTC. #}
{% macro spark__try_patterns(text, patterns) -%}
    {%- set translated = [] -%}
    {%- for pattern in patterns %}{% do translated.append(landmark.java_pattern(pattern)) %}{% endfor -%}
    aggregate(
        array({{ landmark.literals(translated) }}),
        cast(null as timestamp),
        (parsed_at, java_pattern) -> coalesce(parsed_at, {% if '%z' in patterns[0] -%}
            cast(to_timestamp_ltz({{ text }}, java_pattern) as timestamp)
        {%- else -%}
            try_to_timestamp({{ text }}, java_pattern)
        {%- endif %})
        {#- Java puts every two-digit year after 2000, and strptime those from 69 on before it. #}
        {%- if '%y' in patterns[0] %},
        parsed_at -> case when year(parsed_at) >= 2069 then parsed_at - interval 100 years else parsed_at end
        {%- endif %}
    )
{%- endmacro %}


{# A strptime pattern in Java's letters. A field takes one digit or two, unless another follows it directly. #}
{% macro java_pattern(pattern) %}
    {% set letters = {
        '%Y': 'yyyy', '%y': 'yy', '%m': 'M', '%d': 'd', '%H': 'H', '%I': 'h', '%M': 'm', '%S': 's', '%f': 'SSSSSS',
        '%p': 'a', '%b': 'MMM', '%B': 'MMMM', '%z': '[XXX][XX][X]',
    } %}
    {% set is_packed = modules.re.search('%[YymdHIMS]%[YymdHIMS]', pattern) %}
    {% set parts = [] %}
    {% for part in modules.re.findall('%.|[^%]+', pattern) %}
        {% if part in letters %}
            {% do parts.append(letters[part] * (2 if is_packed and part[1] in 'mdHIMS' else 1)) %}
        {% elif part.startswith('%') %}
            {% do landmark.fail(
                "Spark cannot read " ~ part ~ " in the time_format '" ~ pattern ~ "'. It reads " ~ letters | join(' ')
                ~ '. Convert the column with {sql: "..."} under `columns`.'
            ) %}
        {% else %}
            {% do parts.append("'" ~ part.replace("'", "''") ~ "'") %}
        {% endif %}
    {% endfor %}
    {{ return(parts | join) }}
{% endmacro %}
