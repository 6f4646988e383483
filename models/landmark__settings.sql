{% do landmark.check_vars() %}
{% set settings = {} %}
{% for name in landmark.setting_defaults() %}
    {% do settings.update({name: landmark.setting(name)}) %}
{% endfor %}

select
    {{ landmark.literal(invocation_id) }} as run_id,
    cast('{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S.%f") }}' as timestamp) as run_started_at,
    {{ landmark.literal(settings.dataset | string) }} as dataset,
    {{ landmark.literal(env_var('LANDMARK_HOME', 'warehouse')) }} as home,
    {{ landmark.literal(tojson(settings)) }} as settings
