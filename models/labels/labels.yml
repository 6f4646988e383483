models:
  - name: landmark__label_windows
    description: The outcome window of each task and decision time, and when it matured.

  - name: landmark__outcomes
    description: The outcomes in each spine row's window, each with the time during which it was known.

  - name: landmark__departures
    description: The end of each episode, or of the last that renewed it, while it was known and no renewal was.

  - name: landmark__missed_outcomes
    description: For each task whose windows leave time between them, how many outcomes fell there.

  - name: landmark__missed_candidates
    description: For tasks with `per`, how many things a customer took in a window that were not among their candidates.

  - name: landmark__treatments
    description: The spine rows in whose window the customer was contacted, or held out.

  - name: landmark__label_versions
    config: {access: public, contract: {enforced: true}}
    description: Each value that a matured label has had, and from when. Training reads this.
    data_tests:
      - dbt_utils.mutually_exclusive_ranges:
          name: landmark__label_versions_follow_each_other
          arguments:
            lower_bound_column: label_available_at
            upper_bound_column: label_superseded_at
            partition_by: task, customer_id, episode_id, as_of
            gaps: not_allowed
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
    columns:
      - &task {name: task, data_type: string, description: '{{ doc("landmark_task") }}'}
      - &customer_id {name: customer_id, data_type: string, description: '{{ doc("landmark_customer_id") }}'}
      - &episode_id {name: episode_id, data_type: string, description: '{{ doc("landmark_episode_id") }}'}
      - &as_of {name: as_of, data_type: timestamp, description: '{{ doc("landmark_as_of") }}'}
      - &label_version {name: label_version, data_type: int, description: "1 at maturity, and one more for each revision by a late arrival."}
      - &label {name: label, data_type: double, description: "1 or 0, or the numeric target. NULL if immature or indeterminate."}
      - &is_indeterminate {name: is_indeterminate, data_type: boolean, description: "Mature, but neither good nor bad, and so left out of training."}
      - {name: duration, data_type: double, description: Days from the window's start to its first outcome; NULL if it has none.}
      - &outcome_value {name: outcome_value, data_type: double, description: "The summed value of the outcomes, for a task that predicts it."}
      - &label_end {name: label_end, data_type: timestamp, description: "The end of the outcome window, which it excludes."}
      - &label_available_at {name: label_available_at, data_type: timestamp, description: From when this version was known.}
      - {name: label_superseded_at, data_type: timestamp, description: When the next version replaced it; the year 9000 for the newest.}

  - name: landmark__labels
    config: {access: public, contract: {enforced: true}}
    description: The newest version of each spine row's label.
    columns:
      - *task
      - *customer_id
      - *episode_id
      - *as_of
      - *label
      - {name: event_observed, data_type: boolean, description: Whether the outcome was seen before the row was censored.}
      - name: duration
        data_type: double
        description: Days to the outcome or to censoring, which is at the watermark for survival and else at the horizon.
      - {name: horizon_days, data_type: double, description: The length of the outcome window.}
      - *label_end
      - {name: label_observed_through, data_type: timestamp, description: How far the outcome feed is complete for this row.}
      - *label_available_at
      - *label_version
      - *is_indeterminate
      - *outcome_value
