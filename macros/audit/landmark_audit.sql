{# dbt run-operation landmark_audit --args '{model: my_features}': time travel for one feature model, after a build. #}
{% macro landmark_audit(model, customers=100000, cutoffs=4) %}
    {% if not load_relation(ref('landmark__label_windows')) %}
        {% do landmark.fail('the audit compares with a build. Run `dbt build` first.') %}
    {% elif [customers, cutoffs] | reject('integer') | list or [customers, cutoffs] | min < 1 %}
        {% do landmark.fail('customers and cutoffs are counts. Give whole numbers above 0.') %}
    {% endif %}
    {% set findings = landmark.time_travel([], [model], customers, cutoffs) %}
    {% set leaks = findings | rejectattr('is_passed') | map(attribute='detail') | list %}
    {% do landmark.fail(model ~ ' failed the audit.\n' ~ leaks | join('\n')) if leaks %}
    {% do landmark.fail(model ~ ' has no rows to compare. Take its customer_id and as_of from landmark__spine.')
        if not findings | sum(attribute='row_count') %}
    {% do log('Landmark: ' ~ model ~ ' passed the audit.\n' ~ findings | map(attribute='detail') | join('\n'), info=true) %}
{% endmacro %}
