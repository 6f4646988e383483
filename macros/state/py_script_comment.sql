{#
    dbt appends this macro to every Python model of the package that defines it, and to no other. It is the
    one place that runs before a model imports Landmark's Python package, and that knows where state is kept.
#}
{% macro py_script_comment() %}
try:
    from landmark import __version__ as landmark_version
except ImportError:
    landmark_version = "not installed"
if landmark_version != "{{ landmark.version() }}":
    raise RuntimeError(
        f"Landmark: the dbt package is {{ landmark.version() }}, but the Python package is {landmark_version}. "
        "Install the Python package where dbt runs, from the revision that packages.yml names."
    )
{%- set state, work = {}, {} %}
{%- for node in (graph.nodes.values() if execute else []) if node.package_name == 'landmark' and node.resource_type in ['model', 'seed'] %}
    {%- do state.update({node.name | replace('landmark__', ''): node.relation_name}) if 'landmark_state' in node.tags %}
    {%- do work.update({node.alias: node.relation_name}) if node.config.schema == 'landmark_work' %}
{%- endfor %}
dbtObj.landmark = {{ {
    'state': state,
    'work': work if model.name in ['landmark__build', 'landmark__exports'] else none,
    'target': target.name, 'threads': target.threads,
    'is_trial': landmark.is_trial(),
    'steps': landmark.steps() if execute and model.name == 'landmark__exports' else none,
    'lineage': landmark.lineage() if execute and model.name == 'landmark__this_run' else none,
} }}
{% endmacro %}
