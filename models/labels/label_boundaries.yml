unit_tests:
  - name: landmark__an_outcome_window_has_its_start_and_not_its_end
    model: landmark__outcomes
    config: &demo_only
      enabled: "{{ (project_name == 'landmark' and not var('landmark_events', none)) | as_bool }}"
    given:
      - {input: ref('landmark__tasks'), rows: [{task: t, decided: grid, ends_episode: false}]}
      - {input: ref('landmark__spine'), rows: [{task: t, customer_id: a, as_of: "2024-03-11"}]}
      - input: ref('landmark__label_windows')
        rows: [{task: t, as_of: "2024-03-11", label_start: "2024-03-11", label_end: "2024-03-18"}]
      - input: ref('landmark__outcome_events')
        rows:
          - {task: t, customer_id: a, is_matched_by_line: false, value: 1, event_time: "2024-03-10 23:59:59.999999"}
          - {task: t, customer_id: a, is_matched_by_line: false, value: 2, event_time: "2024-03-11"}
          - {task: t, customer_id: a, is_matched_by_line: false, value: 3, event_time: "2024-03-17 23:59:59.999999"}
          - {task: t, customer_id: a, is_matched_by_line: false, value: 4, event_time: "2024-03-18"}
      - {input: ref('landmark__returns'), rows: []}
      - {input: ref('landmark__task_feeds'), rows: []}
      - {input: ref('landmark__silences'), rows: []}
      - {input: ref('landmark__episode_decisions'), rows: []}
      - {input: ref('landmark__departures'), rows: []}
    expect:
      rows: [{value: 2}, {value: 3}]

  - name: landmark__a_window_matures_when_the_watermark_reaches_its_end
    model: landmark__label_windows
    config: *demo_only
    given:
      - {input: ref('landmark__tasks'), rows: [{task: t, gap_days: 0, horizon_days: 7, horizon_months: 0}]}
      - {input: ref('landmark__spine'), rows: [{task: t, as_of: "2024-03-11"}, {task: t, as_of: "2024-03-12"}]}
      - input: ref('landmark__task_watermarks')
        rows:
          - {task: t, recorded_at: "2024-03-19", complete_through: "2024-03-17 23:59:59.999999"}
          - {task: t, recorded_at: "2024-03-20", complete_through: "2024-03-18"}
      - {input: ref('landmark__clock'), rows: [{now_at: "2024-03-20"}]}
      - {input: ref('landmark__task_feeds'), rows: []}
      - {input: ref('landmark__population_rules'), rows: []}
      - {input: ref('landmark__missing_days'), rows: []}
    expect:
      rows:
        - {as_of: "2024-03-11", label_end: "2024-03-18", matured_at: "2024-03-20"}
        - {as_of: "2024-03-12", label_end: "2024-03-19", matured_at: null}

  - name: landmark__an_outcome_that_arrives_after_maturity_is_a_revision
    model: landmark__label_versions
    config: *demo_only
    given:
      - {input: ref('landmark__tasks'), rows: [{task: t, is_absent: false}]}
      - input: ref('landmark__spine')
        rows:
          - {task: t, customer_id: prompt, episode_id: none, as_of: "2024-03-11"}
          - {task: t, customer_id: late, episode_id: none, as_of: "2024-03-11"}
      - input: ref('landmark__label_windows')
        rows: [{task: t, as_of: "2024-03-11", label_start: "2024-03-11", label_end: "2024-03-18", matured_at: "2024-03-20"}]
      - input: ref('landmark__outcomes')
        rows:
          - &outcome
            task: t
            customer_id: prompt
            episode_id: none
            as_of: "2024-03-11"
            outcome_at: "2024-03-12"
            is_indeterminate: false
            event_count: 1
            known_from: "2024-03-20"
            known_until: "9000-01-01"
          - {<<: *outcome, customer_id: late, known_from: "2024-03-20 00:00:01"}
      - {input: ref('landmark__clock'), rows: [{now_at: "2024-04-01"}]}
    expect:
      rows:
        - {customer_id: prompt, label_version: 1, label: 1, label_available_at: "2024-03-20"}
        - {customer_id: late, label_version: 1, label: 0, label_available_at: "2024-03-20"}
        - {customer_id: late, label_version: 2, label: 1, label_available_at: "2024-03-20 00:00:01"}
