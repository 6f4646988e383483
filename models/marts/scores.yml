models:
  - name: landmark__scores
    description: The newest published score of each task's current rows, keyed by task, customer_id, episode_id and as_of.
    config: &public
      access: public
      contract: {enforced: true}
    columns:
      - &task {name: task, data_type: string, description: The task's name.}
      - &customer_id {name: customer_id, data_type: string, description: "The customer, or the visitor who is not yet linked to one."}
      - &episode_id {name: episode_id, data_type: string, description: "The episode or purchase line; a constant for other tasks."}
      - &as_of {name: as_of, data_type: timestamp, description: The decision time (UTC). The score uses only what was known then.}
      - &score {name: score, data_type: double, description: "The calibrated probability, or the prediction of a numeric task."}
      - &tier {name: tier, data_type: string, description: "Extremely Likely, Very Likely, Likely or Unlikely. NULL for a numeric task."}
      - &days_until {name: days_until, data_type: double, description: Days to the outcome if it comes. NULL unless the task predicts days_until.}
      - &expected_value {name: expected_value, data_type: double, description: Expected value of the outcomes in the window. NULL unless the task predicts value.}
      - &survival_days {name: survival_days, data_type: double, description: Median days to the outcome. NULL unless the task predicts survival.}
      - &reason_1 {name: reason_1, data_type: string, description: "What moves this score most, in plain words."}
      - &reason_2 {name: reason_2, data_type: string, description: The second reason.}
      - &reason_3 {name: reason_3, data_type: string, description: The third reason.}
      - &eligible {name: eligible, data_type: boolean, description: Whether the row is in the task's targeting population.}
      - &model_id {name: model_id, data_type: string, description: The model that gave the score.}
      - &dataset {name: dataset, data_type: string, description: The build's landmark_dataset. The simulated shop's is demo.}
      - &run_id {name: run_id, data_type: string, description: "The build that published the score; see landmark__runs."}

  - name: landmark__score_history
    description: The first score published for each key, in this dataset. Rows are only ever added.
    config: *public
    columns:
      - *task
      - *customer_id
      - *episode_id
      - *as_of
      - *score
      - *tier
      - *days_until
      - *expected_value
      - *survival_days
      - *reason_1
      - *reason_2
      - *reason_3
      - *eligible
      - *model_id
      - *dataset
      - *run_id
      - {name: recorded_at, data_type: timestamp, description: The landmark_now of that build.}
      - {name: format_version, data_type: int, description: The version of the stored row's format.}

  - name: landmark__test_scores
    description: The serving model's scores on its test period, from choices frozen before that period.
    data_tests:
      - dbt_utils.accepted_range:
          name: landmark__test_scores_are_probabilities
          arguments: {column_name: score, min_value: 0, max_value: 1}
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
            where: tier is not null
    config: *public
    columns:
      - *task
      - *model_id
      - *customer_id
      - *episode_id
      - *as_of
      - {name: label, data_type: double, description: The outcome as known when the model was trained. NULL if indeterminate.}
      - *score
      - *tier
      - *days_until
      - *expected_value
      - {name: is_indeterminate, data_type: boolean, description: "Whether the outcome was neither good nor bad; no metric counts such a row."}
      - {name: weight, data_type: double, description: "The rows that this one stands for; 1 unless customers were sampled."}

  - name: landmark__new_scores
    description: This build's scores with their tiers, before the gate has let them be published.

  - name: landmark__unlogged_scores
    description: Those of this build's scores that landmark__score_log does not hold yet.

exposures:
  - name: landmark_exports
    label: Parquet exports for BI
    type: dashboard
    description: BI tools read the files in LANDMARK_HOME/exports, since one that opens the database blocks the build.
    owner: {name: Landmark}
    depends_on: [ref('landmark__exports')]

  - name: landmark_score_feed
    label: Customer scores
    type: ml
    description: The scores that lists, campaigns and other systems act on.
    owner: {name: Landmark}
    depends_on: [ref('landmark__scores'), ref('landmark__score_history')]
