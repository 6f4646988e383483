{# One statement, where dbt's table takes five. A model that is set to need more than its rows gets dbt's own. #}
{% materialization landmark_table, adapter='duckdb' %}
    {% set needs = [config.get('contract').enforced, pre_hooks, post_hooks, config.get('grants'), config.get('indexes'), config.get('persist_docs')] %}
    {{ return(materialization_table_duckdb()) if needs | select | list or (load_cached_relation(this) or {}).type == 'view' }}
    {% call statement('main') %}create or replace table {{ this }} as {{ sql }}{% endcall %}
    {{ adapter.commit() }}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}


{# DuckDB 2.0 cannot make a view over a schema that is named as its database, such as ci in ci.duckdb. #}
{% materialization landmark_view, adapter='duckdb' %}
    {{ return(
        materialization_table_duckdb() if this.database | lower in [this.schema | lower, target.schema | lower]
        else materialization_view_duckdb()
    ) }}
{% endmaterialization %}
