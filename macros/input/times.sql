{# A time as it is written: an instant in UTC, or the reading of a clock in some zone, which `is_wall_time` tells apart. #}
{% macro read_time(column, source) -%}
    {%- set units = {'epoch_seconds': 1000000, 'epoch_milliseconds': 1000, 'epoch_microseconds': 1} -%}
    {%- if column.family == 'instant' -%}
        {{ landmark.from_micros(landmark.micros(adapter.dispatch('as_instant', 'landmark')(column.sql))) }}
    {%- elif column.family == 'time' -%}
        try_cast({{ column.sql }} as timestamp)
    {%- elif source.time_format == 'excel_days' -%}
        {#- Days since 30 December 1899, to the second. -#}
        {%- set days = landmark.read_number(dict(column, kind='double'), source) -%}
        case when {{ days }} between 1 and 110000 then {{ landmark.from_micros('round((' ~ days ~ ' - 25569) * 86400) * 1000000') }} end
    {%- elif source.time_format in units -%}
        {#- The wrong unit lands outside the years 1973 to 2286. -#}
        {%- set micros = 'try_cast(' ~ column.sql ~ ' as double) * ' ~ units[source.time_format] -%}
        case when {{ micros }} between 1e14 and 1e16 then {{ landmark.from_micros(micros) }} end
    {%- else -%}
        {{ landmark.parse_time(landmark.read_text(column), source.time_patterns) }}
    {%- endif -%}
{%- endmacro %}


{# A field that holds a time, as ISO text whatever its notation and the session's zone. Other text stays as it is. #}
{% macro read_iso_text(column, source) -%}
    coalesce(replace(cast({{ landmark.read_time(column, source) }} as string), ' 00:00:00', ''), {{ landmark.read_text(column) }})
{%- endmacro %}


{# A plain cast would drop an offset, a zone's name or PM in silence, so each form is recognised before it is read. #}
{% macro parse_time(text, form) -%}
    {%- set iso = landmark.iso_patterns() -%}
    case
        when {{ landmark.text_matches(text, iso.plain) }} and {{ form.reads_iso }} then try_cast({{ text }} as timestamp)
        when {{ landmark.text_matches(text, iso.with_offset) }}
            {%- set with_offset = landmark.text_replace(landmark.text_replace(text, ' ?(Z|UTC)$', '+00'), ' ([-+])', '\\1') %}
            then {{ landmark.from_micros(landmark.micros(adapter.dispatch('try_instant', 'landmark')(with_offset))) }}
        {%- if form.is_declared %}
        {%- set parsed = landmark.try_patterns(text, form.patterns, form) %}
        else {{ landmark.from_micros(landmark.micros(parsed)) if form.has_offset else parsed }}
        {%- else %}
        when {{ landmark.text_matches(text, '^(19|20)[0-9]{6}([0-9]{6})?$') }}
            then {{ landmark.try_patterns('rpad(' ~ text ~ ", 14, '0')", [form.compact]) }}
        {%- set spaced = namespace(text=landmark.text_replace(text, '[-/, ]+', ' ')) %}
        {%- for pattern, replacement in form.full_years %}
            {%- set spaced.text = landmark.text_replace(spaced.text, pattern, replacement) %}
        {%- endfor %}
        when {{ landmark.text_matches(spaced.text, '(^|[. ])[0-9]{4}($|[. ])') }} then {{ landmark.try_patterns(spaced.text, form.patterns) }}
        {%- endif %}
    end
{%- endmacro %}


{% macro iso_patterns() %}
    {% set date, clock = '^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}', '[T ][0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?' %}
    {{ return({'plain': date ~ '(' ~ clock ~ ')?$', 'with_offset': date ~ clock ~ ' ?(Z|UTC|[-+][0-9]{2}(:?[0-9]{2})?)$'}) }}
{% endmacro %}


{% macro is_wall_time(column, source) -%}
    {%- if column.family in ['time', 'instant'] or not source.time_patterns -%}
        {{ column.family == 'time' or (column.family != 'instant' and source.time_format == 'excel_days') }}
    {%- elif source.time_patterns.has_offset -%}
        {{ landmark.text_matches(landmark.read_text(column), landmark.iso_patterns().plain) }}
    {%- else -%}
        not {{ landmark.text_matches(landmark.read_text(column), landmark.iso_patterns().with_offset) }}
    {%- endif -%}
{%- endmacro %}


{#
    Columns for the time in `written_<name>`. Midnight with no zone is a date, which may mean any moment of its day.
    So it lies between `first_<name>` and `last_<name>`, both in UTC. For any other time those two are the same.
#}
{% macro time_span(name, column, source) -%}
    {%- set written, is_wall = 'written_' ~ name, landmark.is_wall_time(dict(column, sql='raw_' ~ name), source) -%}
    {%- set is_date = '(' ~ landmark.micros(written) ~ ' % ' ~ landmark.days() ~ ' = 0 and ' ~ is_wall ~ ')' -%}
    {%- set in_utc = written if source.timezone == 'UTC' else
        'case when {} then {} else {} end'.format(is_wall, landmark.to_utc(written, source.timezone), written) -%}
    {#- dbt stamps a snapshot's version itself, unless it copies one of the row's own times. -#}
    {%- if source.stamp_rivals is not none and name in ['valid_from', 'valid_to'] and column.family == 'time' -%}
        {%- set is_own -%}
            false
            {%- for rival in source.stamp_rivals if name == 'valid_from' %} or {{ written }} = raw_rival_{{ loop.index }}{% endfor -%}
        {%- endset -%}
        {%- set stamp = landmark.to_utc(written, source.stamp_zone) if source.stamp_zone else adapter.dispatch('stamp_in_utc', 'landmark')(written) -%}
        {%- set in_utc = 'case when {} then {} else {} end'.format(is_own, in_utc, stamp) -%}
    {%- endif -%}
    coalesce({{ is_date }}, false) as is_date_{{ name }},
    {{ in_utc }} as first_{{ name }},
    case when {{ is_date }} then {{ landmark.to_utc(landmark.add_days(written, 1), source.timezone) }} else {{ in_utc }} end as last_{{ name }}
{%- endmacro %}
