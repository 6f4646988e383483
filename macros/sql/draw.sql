{# A number in [0, 1) that looks random and depends only on the SQL expressions given, on any engine. #}
{% macro draw() -%}
    {%- set digits = "substr(md5(concat_ws('|', " ~ varargs | join(', ') ~ ")), 1, 12)" -%}
    (cast({{ adapter.dispatch('hex_to_bigint', 'landmark')(digits) }} as double) / {{ 16 ** 12 }})
{%- endmacro %}


{% macro default__hex_to_bigint(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}


{# The hash by which an erased id is remembered. #}
{% macro id_hash(id) -%}
    {{ adapter.dispatch('sha256', 'landmark')("coalesce(" ~ id ~ ", '')") }}
{%- endmacro %}


{% macro default__sha256(text) -%}
    sha256({{ text }})
{%- endmacro %}
