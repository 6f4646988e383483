{# A table that only a publication writes. Its model gives it a name, docs and a place in the graph. #}
{% macro published_table() -%}
    {{ config(materialized='landmark_published', tags=['landmark_state']) }}
    -- depends_on: {{ ref('landmark__exports') }}
    {#- A host's `materialized: table` then copies the rows onto themselves. Any other would lose or double them. #}
    {%- do landmark.check_materialization(model) if execute %}
    {%- do adapter.cache_added(this.incorporate(type='table')) if execute and flags.WHICH in ['build', 'run', 'retry'] %}
    select * from {{ this }}
{%- endmacro %}


{% materialization landmark_published, default %}
    {% set relation = this.incorporate(type='table') %}
    {{ run_hooks(pre_hooks) }}
    {% do get_assert_columns_equivalent(sql) if config.get('contract').enforced %}
    {% call statement('main') %}{{ sql }} limit 0{% endcall %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) %}
    {% do persist_docs(relation, model) %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# Such a table as earlier builds left it, for a model from which a ref would close a cycle. #}
{% macro state(name) %}
    {{ return(landmark.graph_ref('landmark__' ~ name) if execute else name) }}
{% endmacro %}


{# A project's own `models:` outranks a package's configs. Any of Landmark's models may become a table, and nothing else. #}
{% macro check_materialization(node) %}
    {% set own = modules.re.findall("materialized='(\\w+)'", node.raw_code) + ['table', 'landmark_table', 'landmark_published' if 'landmark_state' in node.tags] %}
    {% if node.config.materialized not in own %}
        {% do landmark.fail(
            'your dbt_project.yml materializes ' ~ node.name ~ " as '" ~ node.config.materialized ~ "', which would give wrong results "
            ~ 'or lose history, so nothing was built. Move that +materialized under your own project\'s name in `models:`.'
        ) %}
    {% endif %}
{% endmacro %}


{# --empty and --sample cut the rows down, so such a build proves the SQL and nothing else. #}
{% macro is_trial() %}
    {{ return(true if flags.EMPTY or invocation_args_dict.get('sample') else false) }}
{% endmacro %}
