{% macro campaign_defaults() %}
    {{ return({'campaigns': none, 'max_uplift_customers': 100000}) }}
{% endmacro %}
