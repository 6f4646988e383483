unit_tests:
  - name: landmark__a_window_has_its_start_and_not_its_end
    description: Each event's value is a power of two, so the sum says which ones the 7-day window holds.
    model: landmark__features
    config:
      enabled: "{{ (project_name == 'landmark' and not var('landmark_events', none)) | as_bool }}"
    overrides:
      macros:
        landmark.plan: {period: {step_us: 604800000000, is_regular: true}}
        landmark.feature_plan:
          features: [{name: spend_7d, agg: sum}]
          totals: [{name: sum_1, streams: [1], stat: sum, days: 7}]
          formulas: {spend_7d: totals.sum_1}
          telemetry: []
          feature_models: []
          feature_version: fixed
          has_keys: false
    given:
      - {input: ref('landmark__spine'), rows: [{customer_id: a, as_of: "1970-01-12"}]}
      - input: ref('landmark__facts')
        format: sql
        # Microseconds from the snapshot: when the event happened, entered and was replaced.
        rows: |
          select
              'a' as entity_id, 1 as stream_no, cast(null as string) as distinct_key, amount,
              950400000000 + happens as event_us, 950400000000 + enters as known_us,
              950400000000 + enters as enters_us, 950400000000 + leaves as leaves_us
          from (values
              (1, -604800000001, -604800000001, 999999999999),
              (2, -604800000000, -604800000000, 999999999999),
              (4, -1, -1, 999999999999),
              (8, 0, 0, 999999999999),
              (16, -5, -1, 999999999999),
              (32, -5, 0, 999999999999),
              (64, -5, -5, -1),
              (128, -5, -5, 0)
          ) as facts (amount, happens, enters, leaves)
      - {input: ref('landmark__events'), rows: []}
      - {input: ref('landmark__attributes'), rows: []}
      - {input: ref('landmark__feed_days'), rows: []}
      - {input: ref('landmark__unknown_windows'), rows: []}
    expect:
      format: sql
      rows: |
        select
            'a' as customer_id, timestamp '1970-01-12' as as_of, cast(2 + 4 + 16 + 128 as double) as spend_7d,
            'fixed' as feature_version, timestamp '1970-01-11 23:59:59.999999' as feature_max_available_at
