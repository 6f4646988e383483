{% do landmark.explain_other_target() %}
{% set home = env_var('LANDMARK_HOME', 'warehouse') %}
{% set location = [target.get('path'), target.get('home'), landmark.state('runs')] | join(' ') | replace(home, '') %}
{% for node in (graph.nodes.values() if execute else []) if node.resource_type == 'model' and node.package_name == 'landmark' %}
    {% do landmark.check_materialization(node) if node.name.startswith('landmark__') %}
{% endfor %}

-- This model follows every input, and all of Landmark follows it. So a selector that starts at one input opens a run.
select
    {{ landmark.literal(invocation_id) }} as run_id,
    cast('{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S.%f") }}' as timestamp) as run_started_at,
    {{ landmark.literal(target.name) }} as target,
    -- Too short a hash to give away a password in the path.
    '{{ local_md5(location)[:8] }}' as location,
    {{ landmark.literal(project_name) }} as project,
    {{ landmark.literal(target.profile_name) }} as profile,
    {{ landmark.literal(flags.PROFILES_DIR) }} as profiles_dir,
    {{ landmark.literal(home) }} as home,
    {{ landmark.literal(landmark.declarations()) }} as declarations
