models:
  - name: landmark__audit
    config: {access: public, contract: {enforced: true}}
    description: The eight checks that a task's figures rest on, with a verdict for each.
    columns:
      - &task {name: task, data_type: string, description: '{{ doc("landmark_task") }}'}
      - {name: check_no, data_type: int, description: The check's place among the eight.}
      - {name: check_name, data_type: string, description: What is checked.}
      - {name: is_passed, data_type: boolean, description: The verdict; NULL where the check needs a model and there is none yet.}
      - {name: detail, data_type: string, description: "The evidence, or what failed and where."}

  - name: landmark__snapshots
    description: The spine with its features, its newest labels and the last action before each decision.
    config: {access: public}
    columns:
      - *task
      - {name: customer_id, data_type: string, description: '{{ doc("landmark_customer_id") }}'}
      - {name: episode_id, data_type: string, description: '{{ doc("landmark_episode_id") }}'}
      - {name: as_of, data_type: timestamp, description: '{{ doc("landmark_as_of") }}'}
      - {name: eligible, data_type: boolean, description: Whether the row is in the targeting population.}
      - {name: eligibility_version, data_type: string, description: A hash of the task's population and targeting rules.}
      - {name: feature_version, description: A hash of the features' definitions.}
      - {name: feature_max_available_at, description: The latest arrival that entered the row's features.}
      - {name: label, data_type: double, description: "1 or 0, or the numeric target. NULL if immature or indeterminate."}
      - {name: event_observed, data_type: boolean, description: Whether the outcome was seen before the row was censored.}
      - name: duration
        data_type: double
        description: Days to the outcome or to censoring, which is at the watermark for survival and else at the horizon.
      - {name: horizon_days, data_type: double, description: The length of the outcome window.}
      - {name: label_end, data_type: timestamp, description: "The end of the outcome window, which it excludes."}
      - {name: label_observed_through, data_type: timestamp, description: How far the outcome feed is complete for this row.}
      - {name: label_available_at, data_type: timestamp, description: From when this version was known.}
      - {name: label_version, data_type: int, description: "1 at maturity, and one more for each revision by a late arrival."}
      - {name: is_indeterminate, data_type: boolean, description: "Mature, but neither good nor bad, and so left out of training."}
      - {name: outcome_value, data_type: double, description: "The summed value of the outcomes, for a task that predicts it."}
      - {name: prior_campaign_id, description: The campaign of the last action that was visible at `as_of`.}
      - {name: prior_action, description: That action's event type.}
      - {name: prior_action_time, description: When that action happened.}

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
    config: {access: public, contract: {enforced: true}}
    columns:
      - &own_task {name: task, data_type: string, description: The task's name.}
      - &model_id {name: model_id, data_type: string, description: The model that gave the score.}
      - &customer_id {name: customer_id, data_type: string, description: "The customer, or the visitor who is not yet linked to one."}
      - {name: episode_id, data_type: string, description: "The episode or purchase line; a constant for other tasks."}
      - &as_of {name: as_of, data_type: timestamp, description: The decision time (UTC). The score uses only what was known then.}
      - {name: label, data_type: double, description: The outcome as known when the model was trained. NULL if indeterminate.}
      - &score {name: score, data_type: double, description: "The calibrated probability, or the prediction of a numeric task."}
      - &tier {name: tier, data_type: string, description: "Extremely Likely, Very Likely, Likely or Unlikely. NULL for a numeric task."}
      - &days_until {name: days_until, data_type: double, description: Days to the outcome if it comes. NULL unless the task predicts days_until.}
      - &expected_value {name: expected_value, data_type: double, description: Expected value of the outcomes in the window. NULL unless the task predicts value.}
      - {name: is_indeterminate, data_type: boolean, description: "Whether the outcome was neither good nor bad; no metric counts such a row."}
      - {name: weight, data_type: double, description: "The rows that this one stands for; 1 unless customers were sampled."}

  - name: landmark__tier_ranks
    description: The ranks that fall in each tier, for each task's current rows.

  - name: landmark__new_scores
    description: This build's scores with their tiers, before the gate has let them be published.
    config: {access: public, contract: {enforced: true}}
    columns:
      - *own_task
      - *customer_id
      - {name: episode_id, data_type: string, description: The episode or purchase line; a constant for other tasks.}
      - *as_of
      - *score
      - *tier
      - *days_until
      - *expected_value
      - {name: survival_days, data_type: double, description: "Median days to the outcome. NULL unless the task predicts survival, and where it is out of sight."}
      - {name: reason_1, data_type: string, description: "What moves this score most, in plain words."}
      - {name: reason_2, data_type: string, description: The second reason.}
      - {name: reason_3, data_type: string, description: The third reason.}
      - {name: eligible, data_type: boolean, description: Whether the row is in the task's targeting population.}
      - *model_id
      - {name: score_low, data_type: double, description: "For a number, the low end of an 80% interval for this row's outcome."}
      - {name: score_high, data_type: double, description: "Its high end."}
      - {name: probability_alive, data_type: double, description: "On a purchase task, the chance that a buyer has not left for good."}
      - {name: survival_exceeds_days, data_type: double, description: "Where the median is out of sight, the days that it is known to exceed."}
      - {name: rank, data_type: integer, description: "In a task with `per`, the candidate's place for the customer, from 1."}
      - {name: level, data_type: double, description: The seasonal correction in force.}
      - {name: served_inputs, data_type: string, description: "The inputs as JSON, for a sample of rows."}
      - {name: dataset, data_type: string, description: The build's landmark_dataset. The simulated shop's is demo.}
      - {name: run_id, data_type: string, description: The build that published the score; see landmark__runs.}

  - name: landmark__new_customers
    description: What landmark__customers becomes if this build publishes.

  - name: landmark__unlogged_scores
    description: Those of this build's scores that landmark__score_log does not hold yet.

  - name: landmark__registry_entries
    description: This build's entries, stored yet or not, and its dataset's earlier ones up to landmark_now.

  - name: landmark__this_run
    description: This build's row for landmark__runs, and whether it is dated before the last recorded build.

  - name: landmark__training
    description: Trains the tasks that are due. Holds this build's entries for landmark__registry and each task's status.

  - name: landmark__predictions
    description: What the serving models say of the spine's current rows.
