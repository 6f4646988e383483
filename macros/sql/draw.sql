{# A number in [0, 1) that looks random and depends only on the SQL expressions given, on any engine. #}
{% macro draw() -%}
    {%- set digits = "substr(md5(concat_ws('|', " ~ varargs | join(', ') ~ ")), 1, 12)" -%}
    (cast({{ adapter.dispatch('hex_to_bigint', 'landmark')(digits) }} as double) / {{ 16 ** 12 }})
{%- endmacro %}
