{#
    This dataset's stored assignments, read without a ref: they feed the features and results that the next
    assignments depend on. Later rows are included, so compare `assigned_at` with the clock.
#}
{% macro past_assignments() -%}
    {%- set columns = {
        'customer_id': 'string', 'campaign_id': 'string', 'arm': 'string', 'assigned_at': 'timestamp',
        'task': 'string', 'episode_id': 'string', 'as_of': 'timestamp', 'round_at': 'timestamp',
        'score': 'double', 'holdout_share': 'double',
    } -%}
    {%- set log = landmark.state_tables().get('landmark__assignment_log') -%}
    {%- if log -%}
    select {{ columns | join(', ') }}
    from {{ log }}
    where dataset = {{ landmark.literal(landmark.setting('dataset') | string) }}
    {%- else -%}
    {{ landmark.inline_rows(columns, []) }}
    {%- endif -%}
{%- endmacro %}
