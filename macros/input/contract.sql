{#
    What each input holds. `columns` gives the kind of each column. `time` says when a row happened and `arrival`
    when it became known; `type` is the column that a source may fill from a constant or from conditions.
#}
{% macro input_contracts() %}
    {{ return({
        'events': {
            'columns': {
                'event_id': 'id', 'customer_id': 'id', 'visitor_id': 'id', 'event_type': 'name',
                'event_time': 'time', 'available_at': 'time', 'episode_id': 'id', 'order_id': 'id', 'item_id': 'id',
                'category': 'text', 'campaign_id': 'id', 'quantity': 'number', 'value': 'number',
            },
            'required': ['customer_id', 'event_type', 'event_time'],
            'time': 'event_time', 'arrival': 'available_at', 'type': 'event_type',
        },
        'attributes': {
            'columns': {
                'customer_id': 'id', 'attribute': 'name', 'value': 'text', 'valid_from': 'time', 'available_at': 'time',
            },
            'required': ['customer_id', 'attribute', 'value', 'valid_from'],
            'time': 'valid_from', 'arrival': 'available_at', 'type': 'attribute',
        },
        'episodes': {
            'columns': {
                'customer_id': 'id', 'episode_id': 'id', 'episode_type': 'name', 'started_at': 'time',
                'available_at': 'time', 'ended_at': 'time', 'end_available_at': 'time',
            },
            'required': ['customer_id', 'episode_id', 'episode_type', 'started_at'],
            'time': 'started_at', 'arrival': 'available_at', 'type': 'episode_type',
        },
        'identities': {
            'columns': {'visitor_id': 'id', 'customer_id': 'id', 'linked_at': 'time', 'available_at': 'time'},
            'required': ['visitor_id', 'customer_id', 'linked_at'],
            'time': 'linked_at', 'arrival': 'available_at', 'type': none,
        },
        'watermarks': {
            'columns': {'event_type': 'name', 'complete_through': 'time', 'recorded_at': 'time'},
            'required': ['event_type', 'complete_through', 'recorded_at'],
            'time': 'complete_through', 'arrival': 'recorded_at', 'type': 'event_type',
        },
    }) }}
{% endmacro %}


{# The other shape that attributes come in: a row per version and a column per attribute, as in a dbt snapshot. #}
{% macro versions_contract() %}
    {{ return({
        'columns': {
            'customer_id': 'id', 'valid_from': 'time', 'valid_to': 'time', 'available_at': 'time', 'is_deleted': 'name',
        },
        'required': ['customer_id', 'valid_from'],
        'time': 'valid_from', 'arrival': 'available_at', 'type': none, 'is_wide': true,
    }) }}
{% endmacro %}


{# The contract of one input; for events it includes the further columns that tasks and features name. #}
{% macro input_contract(input) %}
    {% set contract = landmark.input_contracts()[input] %}
    {% if input == 'events' %}
        {% for name, kind in landmark.named_event_columns().items() %}
            {% do contract.columns.setdefault(name, kind) %}
        {% endfor %}
    {% endif %}
    {{ return(contract) }}
{% endmacro %}


{% macro input_type(kind) %}
    {{ return({'time': 'timestamp', 'number': 'decimal(18, 4)', 'double': 'double'}.get(kind, 'string')) }}
{% endmacro %}
