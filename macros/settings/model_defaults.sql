{% macro model_defaults() %}
    {{ return({
        'retrain_days': 30,
        'retrain': false,
        'pin': {},
        'studies': ['backtest'],
        'max_training_rows': 2000000,
        'export_snapshots': true,
    }) }}
{% endmacro %}


{% macro check_model_settings() %}
    {% for name in ['retrain_days', 'max_training_rows'] %}
        {% do landmark.check_number(landmark.setting(name), 'landmark_' ~ name) %}
    {% endfor %}
    {% for name in ['retrain', 'export_snapshots'] if landmark.setting(name) is not boolean %}
        {% do landmark.fail('landmark_' ~ name ~ ' must be true or false, without quotes.') %}
    {% endfor %}
    {% for study in landmark.as_list(landmark.setting('studies')) %}
        {% do landmark.check_choice(study, ['backtest', 'ablation', 'lookback'], 'An entry of landmark_studies') %}
    {% endfor %}
    {% do landmark.check_keys(landmark.setting('pin'), landmark.tasks() | map(attribute='name') | list, 'landmark_pin') %}
{% endmacro %}
