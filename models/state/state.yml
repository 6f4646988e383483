models:
  - name: landmark__scores
    description: The newest published score of each task's current rows, keyed by task, customer_id, episode_id and as_of.
    config: {access: public, contract: {enforced: true}}
    columns:
      - &task {name: task, data_type: string, description: The task's name.}
      - &customer_id {name: customer_id, data_type: string, description: "The customer, or the visitor who is not yet linked to one."}
      - &episode_id {name: episode_id, data_type: string, description: "The episode, purchase line or candidate; a constant for other tasks."}
      - &as_of {name: as_of, data_type: timestamp, description: The decision time (UTC). The score uses only what was known then.}
      - &score {name: score, data_type: double, description: "The calibrated probability, or the prediction of a numeric task."}
      - &tier {name: tier, data_type: string, description: "Extremely Likely, Very Likely, Likely or Unlikely. NULL for a numeric task."}
      - &days_until {name: days_until, data_type: double, description: Days to the outcome if it comes. NULL unless the task predicts days_until.}
      - &expected_value {name: expected_value, data_type: double, description: Expected value of the outcomes in the window. NULL unless the task predicts value.}
      - &survival_days {name: survival_days, data_type: double, description: "Median days to the outcome. NULL unless the task predicts survival, and where it is out of sight."}
      - &reason_1 {name: reason_1, data_type: string, description: "What moves this score most, in plain words."}
      - &reason_2 {name: reason_2, data_type: string, description: The second reason.}
      - &reason_3 {name: reason_3, data_type: string, description: The third reason.}
      - &eligible {name: eligible, data_type: boolean, description: Whether the row is in the task's targeting population.}
      - &model_id {name: model_id, data_type: string, description: The model that gave the score.}
      - &score_low {name: score_low, data_type: double, description: "For a number, the low end of an 80% interval for this row's outcome."}
      - &score_high {name: score_high, data_type: double, description: "Its high end."}
      - &probability_alive {name: probability_alive, data_type: double, description: "On a purchase task, the chance that a buyer has not left for good."}
      - &survival_exceeds_days {name: survival_exceeds_days, data_type: double, description: "Where the median is out of sight, the days that it is known to exceed."}
      - &rank {name: rank, data_type: integer, description: "In a task with `per`, the candidate's place for the customer, from 1."}
      - &dataset {name: dataset, data_type: string, description: The build's landmark_dataset. The simulated shop's is demo.}
      - &run_id {name: run_id, data_type: string, description: "The build that published the score; see landmark__runs."}

  - name: landmark__customers
    description: One row for each customer with a current score, with each task's results as columns such as `purchase_7d_score`.
    config: {access: public}
    columns:
      - *customer_id
      - *run_id

  - name: landmark__score_history
    description: The first score published for each key, in this dataset. Rows are only ever added.
    config: {access: public, contract: {enforced: true}}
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
      - *score_low
      - *score_high
      - *probability_alive
      - *survival_exceeds_days
      - *rank
      - *dataset
      - *run_id
      - &recorded_at {name: recorded_at, data_type: timestamp, description: The landmark_now of that build.}
      - &format_version {name: format_version, data_type: int, description: The version of the stored row's format.}

  - name: landmark__runs
    description: What each published build read and ran, for every dataset. Append-only.
    data_tests:
      - dbt_utils.recency:
          name: landmark__a_build_ran_lately
          arguments: {field: run_started_at, datepart: day, interval: 8}
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: run_id, data_type: string, description: dbt's invocation id.}
      - {name: dataset, data_type: string, description: The build's landmark_dataset.}
      - {name: run_started_at, data_type: timestamp, description: When the build began to read its inputs (UTC).}
      - {name: now_at, data_type: timestamp, description: The moment it took for now. Nothing that arrived later was read.}
      - {name: is_archive, data_type: boolean, description: Whether the data had long stopped arriving.}
      - {name: is_availability_assumed, data_type: boolean, description: Whether events without available_at counted as available when they happened.}
      - {name: query_hash, data_type: string, description: SHA-256 of the compiled SQL from the inputs to the features and labels.}
      - {name: input_version, data_type: string, description: A hash of the declared inputs and features. A change retrains every task.}
      - {name: sources, data_type: string, description: Each source's row counts and newest arrival (JSON).}
      - {name: watermarks, data_type: string, description: How far each feed was complete (JSON).}
      - {name: exclusions, data_type: string, description: Rows left out by input and reason (JSON).}
      - {name: versions, data_type: string, description: The versions of Landmark and its libraries (JSON).}
      - {name: settings, data_type: string, description: Every setting of the build (JSON).}
      - *format_version
      - {name: target, data_type: string, description: The dbt target that built it; NULL in format 1.}
      - {name: location, data_type: string, description: "A hash of that target's database and schema, by which two targets that share them are told."}

  - name: landmark__refusal_log
    description: Each opt-out that a published run read, which holds even if its row vanishes. Append-only.

  - name: landmark__input_log
    description: Each published run's landmark__input_counts, which the next run is compared with. Append-only.

  - name: landmark__erasures
    description: A hash of each id that `landmark erase` removed, by which the input layer keeps its rows out.
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: id_hash, data_type: string, description: The SHA-256 of the id.}
      - {name: run_id, data_type: string, description: The command or build that erased it.}
      - {name: erased_at, data_type: timestamp, description: When (UTC).}
      - {name: row_count, data_type: bigint, description: The input rows that the same command removed.}

  - name: landmark__registry
    description: >
      Every dataset's models, their results and each change of their status, told apart by `part`. One
      append-only table, so that a build stores all of its entries or none.
    config: {access: public}

  - name: landmark__score_log
    description: >
      Every dataset's published scores, append-only. A key has a later row when another model, or changed
      data, gave it another score; `is_first` marks the one that stands in landmark__score_history.
    config: {access: public, contract: {enforced: true}}
    columns:
      - *task
      - *customer_id
      - {name: episode_id, data_type: string, description: The episode, purchase line or candidate; a constant for other tasks.}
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
      - *score_low
      - *score_high
      - *probability_alive
      - *survival_exceeds_days
      - *rank
      - {name: level, data_type: double, description: The seasonal correction in force.}
      - {name: served_inputs, data_type: string, description: "The inputs as JSON, for a sample of rows."}
      - {name: is_first, data_type: boolean, description: Whether this is the first score of its key.}
      - *dataset
      - {name: run_id, data_type: string, description: The build that published the score; see landmark__runs.}
      - *recorded_at
      - *format_version

  - name: landmark__link_log
    description: The hashes of each visitor and customer that were ever linked, by which `landmark erase` finds both. Append-only.
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: visitor_hash, data_type: string, description: The SHA-256 of the visitor's id.}
      - {name: customer_hash, data_type: string, description: The SHA-256 of the customer's id.}
      - {name: run_id, data_type: string, description: The first build that read the link.}

  - name: landmark__audiences
    description: >
      Each campaign's current audience, one row per campaign and customer. Contact the treatment arm only. Anyone
      who has withdrawn consent or been suppressed since the draw is left out.
    config: {access: public, contract: {enforced: true}}
    columns:
      - &campaign_id {name: campaign_id, data_type: string, description: The campaign's name under `landmark_campaigns`.}
      - &own_task {name: task, data_type: string, description: The task whose scores the campaign uses.}
      - &own_customer_id {name: customer_id, data_type: string, description: "The customer, or an anonymous visitor."}
      - &own_episode_id {name: episode_id, data_type: string, description: The episode or purchase line that was scored.}
      - &own_as_of {name: as_of, data_type: timestamp, description: The decision time of the score.}
      - &arm {name: arm, data_type: string, description: "`treatment` or `holdout`. A customer's arm in a campaign never changes."}
      - &own_score {name: score, data_type: double, description: The score when the audience was drawn.}
      - &uplift {name: uplift, data_type: double, description: "Predicted gain from a contact, in the direction of the campaign's goal. NULL unless ranked by uplift."}
      - &ranked_by {name: ranked_by, data_type: string, description: "`score`, `uplift` or `random`."}
      - *model_id
      - &assigned_at {name: assigned_at, data_type: timestamp, description: When the audience was drawn.}
      - &own_run_id {name: run_id, data_type: string, description: The build that drew it.}

  - name: landmark__assignment_log
    description: Every assignment ever made, in all datasets. Append-only.
    config: {access: public, contract: {enforced: true}}
    columns:
      - *campaign_id
      - *own_task
      - *own_customer_id
      - *own_episode_id
      - *own_as_of
      - *arm
      - {name: holdout_share, data_type: double, description: The chance of the holdout when the customer first entered the campaign.}
      - *own_score
      - *uplift
      - *ranked_by
      - *model_id
      - {name: round_at, data_type: timestamp, description: "The round that the audience belongs to: the snapshot, or the day for event and episode tasks."}
      - *assigned_at
      - {name: dataset, data_type: string, description: The dataset of the build.}
      - *own_run_id
      - {name: recorded_at, data_type: timestamp, description: The build's `landmark_now`.}
      - {name: format_version, data_type: int, description: The version of this table's layout.}

  - name: landmark__exports
    description: Publishes the run. The exports, the backup, the history, the scores and the audiences change together. Lists the files.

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
