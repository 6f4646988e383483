{#
    dbt-spark drops a Parquet table before it rebuilds it. This builds beside it first, so a failure leaves the old
    table whole. The draft's name is new each time: Spark refuses a folder that a killed build left behind.
#}
{% materialization table, adapter='sparksession', supported_languages=['sql', 'python'] %}
    {% if config.get('location_root') or config.get('file_format', 'parquet') != 'parquet' %}
        {{ return(materialization_table_spark()) }}
    {% endif %}
    {% set existing = load_cached_relation(this) %}
    {% set built = this.incorporate(type='table') %}
    {% set draft = built.incorporate(path={'identifier': this.identifier ~ '__draft_' ~ invocation_id[:8]}) %}

    {{ run_hooks(pre_hooks) }}
    {% call statement('main', language=model.language) -%}
        {{ create_table_as(false, draft, compiled_code, model.language) }}
    {%- endcall %}
    {% do adapter.drop_relation(existing) if existing %}
    {% do adapter.rename_relation(draft, built) %}

    {% do apply_grants(built, config.get('grants'), should_revoke=false) %}
    {% do persist_docs(built, model) %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': [built]}) }}
{% endmaterialization %}
