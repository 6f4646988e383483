{% macro input_defaults() %}
    {% set is_demo = landmark.is_demo() %}
    {{ return({
        'events': 'landmark__demo_events' if is_demo else none,
        'attributes': 'landmark__demo_attributes' if is_demo else none,
        'episodes': 'landmark__demo_episodes' if is_demo else none,
        'identities': 'landmark__demo_identities' if is_demo else none,
        'watermarks': none,
        'now': landmark.demo_now() if is_demo else none,
        'timezone': 'UTC',
        'max_excluded_share': 0.02,
        'max_event_types': 200,
    }) }}
{% endmacro %}
