{%- set own = landmark.feature_model_refs() | list %}
{%- for name in landmark.travelling_inputs() + landmark.exempt_models() | list + [
    'landmark__spine', 'landmark__features', 'landmark__episode_features', 'landmark__label_windows', 'landmark__label_versions',
    'landmark__links', 'landmark__claims', 'landmark__episode_activity',
] %}
-- depends_on: {{ ref(name) }}
{%- endfor %}

{% set plan = landmark.plan() %}
{% set tasks = plan.tasks %}
{% set has_episodes = tasks | selectattr('population.episode') | list or tasks | selectattr('population.events') | list
    or tasks | selectattr('label.per') | list %}

{#- Compiling, for docs or a linter, must not write to the warehouse. #}
{% set findings = landmark.time_travel(
    ['landmark__spine', 'landmark__features', 'landmark__label_versions'] + (['landmark__episode_features'] if has_episodes else []),
    own,
    plan.settings.audit_customers,
    plan.settings.audit_cutoffs,
) if execute and flags.WHICH in ['build', 'run', 'retry'] and not landmark.is_trial() else [] %}

{{ landmark.inline_rows({
    'model': 'string',
    'is_own': 'boolean',
    'cutoff_at': 'timestamp',
    'row_count': 'bigint',
    'is_passed': 'boolean',
    'detail': 'string',
}, findings) }}
