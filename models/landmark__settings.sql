{% do landmark.check_vars() %}
{% do landmark.check_model_settings() %}
{% do landmark.check_time(landmark.setting('now'), 'landmark_now') %}
{% for node in (graph.nodes.values() if execute else []) if node.resource_type == 'model' and node.package_name == 'landmark' %}
    {% do landmark.check_materialization(node) if node.name.startswith('landmark__') %}
{% endfor %}

{# All of Landmark follows this model, and this model follows every input. So a selector that starts at one input opens a run. #}
{% for input in landmark.input_contracts() %}
    {% for source in landmark.input_sources(input) %}{% do landmark.locate_source(source) %}{% endfor %}
{% endfor %}

{% set settings, home = {}, env_var('LANDMARK_HOME', 'warehouse') %}
{% for name in landmark.setting_defaults() %}
    {% do settings.update({name: landmark.setting(name)}) %}
{% endfor %}

select
    {{ landmark.literal(invocation_id) }} as run_id,
    cast('{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S.%f") }}' as timestamp) as run_started_at,
    {{ landmark.literal(settings.dataset | string) }} as dataset,
    {{ landmark.literal(target.name) }} as target,
    {#- Too short a hash to give away a password in the path. #}
    '{{ local_md5([target.get("path"), target.get("home"), landmark.state("runs")] | join(" ") | replace(home, ""))[:8] }}' as location,
    {{ landmark.literal(target.profile_name) }} as profile,
    {{ landmark.literal(flags.PROFILES_DIR) }} as profiles_dir,
    {{ landmark.literal(home) }} as home,
    {{ landmark.literal(tojson(settings)) }} as settings
