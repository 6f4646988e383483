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
{%- set state = {} %}
{%- for node in (graph.nodes.values() if execute else []) if node.resource_type == 'model' and 'landmark_state' in node.tags %}
    {%- do state.update({node.name | replace('landmark__', ''): node.relation_name}) %}
{%- endfor %}
dbtObj.landmark = {{ {
    'state': state,
    'target': target.name,
    'is_trial': landmark.is_trial(),
    'steps': landmark.steps() if execute and model.name == 'landmark__exports' else none,
    'lineage': landmark.lineage() if execute and model.name == 'landmark__this_run' else none,
} }}
{% endmacro %}
