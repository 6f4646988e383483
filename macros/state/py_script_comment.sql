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
dbtObj.landmark = {{ {
    'state': landmark.state_tables(),
    'lineage': landmark.lineage() if execute and model.name == 'landmark__this_run' else none,
} }}
{% endmacro %}
