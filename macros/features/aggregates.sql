{#
    Each `agg` is a formula over the ledger's running totals, which stand in braces. Its `unit` says what one
    fact is: an event, a session, a gap between active days, or one of the distinct orders, days, weeks or values.
#}
{% macro aggregates() %}
    {% set mean = '{sum} / nullif({valued}, 0)' %}
    {% set stddev = 'sqrt(abs({squares} - {sum} * {sum} / nullif({valued}, 0)) / nullif({valued} - 1, 0))' %}
    {{ return({
        'count': {'unit': 'event', 'formula': '{count}'},
        'sum': {'unit': 'event', 'formula': '{sum}'},
        'mean': {'unit': 'event', 'formula': mean},
        'stddev': {'unit': 'event', 'formula': stddev},
        'orders': {'unit': 'order', 'formula': '{count}'},
        'active_days': {'unit': 'day', 'formula': '{count}'},
        'active_weeks': {'unit': 'week', 'formula': '{count}'},
        'distinct': {'unit': 'value', 'formula': '{count}'},
        'sessions': {'unit': 'session', 'formula': '{count}'},
        'gap_mean': {'unit': 'gap', 'formula': mean},
        'gap_stddev': {'unit': 'gap', 'formula': stddev},
        'recency': {'unit': 'event', 'formula': '{latest}', 'is_age': true},
        'tenure': {'unit': 'event', 'formula': '{earliest}', 'is_age': true},
        'previous_recency': {'unit': 'gap', 'formula': '{latest}', 'is_age': true},
    }) }}
{% endmacro %}
