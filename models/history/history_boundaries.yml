unit_tests:
  - name: landmark__a_version_holds_until_the_next_arrives
    model: landmark__event_versions
    config: &demo_only
      enabled: "{{ (project_name == 'landmark' and not var('landmark_events', none)) | as_bool }}"
    overrides:
      macros:
        landmark.plan: {event_fields: [source_no, event_id, event_type, event_time, available_at, visitor_id, value]}
    given:
      - input: ref('landmark__input_events')
        rows:
          - {source_no: 1, event_id: e1, customer_id: a, available_at: "2024-03-08", value: 50}
          - {source_no: 1, event_id: e1, customer_id: a, available_at: "2024-03-08", value: 50}
          - {source_no: 1, event_id: e1, customer_id: a, available_at: "2024-03-13", value: 80}
          - {source_no: 1, visitor_id: v, event_time: "2024-03-01", available_at: "2024-03-01", value: 1}
      - {input: ref('landmark__links'), rows: []}
      - {input: ref('landmark__input_retractions'), rows: []}
      - input: ref('landmark__claims')
        rows:
          - &claim {visitor_id: v, claims_from: "1600-01-01", claims_until: "9000-01-01", customer_id: v, known_until: "2024-03-11"}
          - {<<: *claim, customer_id: a, known_from: "2024-03-11", known_until: "9000-01-01"}
    expect:
      rows:
        - {customer_id: a, value: 50, known_from: "2024-03-08", known_until: "2024-03-13"}
        - {customer_id: a, value: 80, known_from: "2024-03-13", known_until: "9000-01-01"}
        - {customer_id: v, value: 1, known_from: "2024-03-01", known_until: "2024-03-11"}
        - {customer_id: a, value: 1, known_from: "2024-03-11", known_until: "9000-01-01"}

  - name: landmark__a_dimension_counts_once_in_effect_and_known
    model: landmark__attribute_versions
    config: *demo_only
    given:
      - input: ref('landmark__input_attributes')
        rows:
          - {customer_id: a, attribute: plan, value: basic, valid_from: "2024-02-01", available_at: "2024-01-15"}
          - {customer_id: a, attribute: plan, value: pro, valid_from: "2024-03-05", available_at: "2024-03-12"}
          - {customer_id: a, attribute: plan, value: old, valid_from: "2024-01-01", available_at: "2024-04-01"}
    expect:
      rows:
        - {value: basic, known_from: "2024-02-01", known_until: "2024-03-12"}
        - {value: pro, known_from: "2024-03-12", known_until: "9000-01-01"}
