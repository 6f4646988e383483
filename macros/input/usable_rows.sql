{# The usable rows of a typed input that had arrived by now. Reading them waits for the verdict on the inputs. #}
{% macro usable_rows(input) -%}
    {%- do ref('landmark__input_summary') -%}
    select typed.*
    from {{ ref('landmark__typed_' ~ input) }} as typed
    inner join {{ ref('landmark__clock') }} as clock on typed.{{ 'recorded_at' if input == 'watermarks' else 'available_at' }} <= clock.now_at
    where typed.exclusion_reason is null
{%- endmacro %}
