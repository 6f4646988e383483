{% macro model_defaults() %}
    {{ return({
        'retrain_days': 30,
        'retrain': false,
        'pin': {},
        'studies': ['backtest'],
        'max_training_rows': 2000000,
        'max_export_rows': 1000000,
    }) }}
{% endmacro %}


{% macro check_model_settings() %}
    {% for name in ['retrain_days', 'max_training_rows'] %}
        {% do landmark.check_number(landmark.setting(name), 'landmark_' ~ name) %}
    {% endfor %}
    {% do landmark.check_number(landmark.setting('max_export_rows'), 'landmark_max_export_rows', allow_zero=true) %}
    {% if landmark.setting('retrain') is not boolean %}
        {% do landmark.fail('landmark_retrain must be true or false, without quotes.') %}
    {% endif %}
    {% for study in landmark.as_list(landmark.setting('studies')) %}
        {% do landmark.check_choice(study, ['backtest', 'ablation', 'lookback'], 'An entry of landmark_studies') %}
    {% endfor %}
    {% do landmark.check_keys(landmark.setting('pin'), landmark.tasks() | map(attribute='name') | list, 'landmark_pin') %}
{% endmacro %}
