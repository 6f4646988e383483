{% macro snapshot_defaults() %}
    {{ return({
        'tasks': none,
        'features': none,
        'default_features': true,
        'feature_models': [],
        'timeless_tables': [],
        'event_roles': {},
        'skip_attributes': [],
        'session_minutes': 30,
        'allowance_hours': none,
        'audit_customers': 100,
        'audit_cutoffs': 2,
        'batch_rows': 2000000,
        'max_spine_rows': 300000000,
        'max_features': 1500,
        'max_categories': 10000,
    }) }}
{% endmacro %}
