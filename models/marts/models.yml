models:
  - name: landmark__task_status
    description: For each task, which model serves, or why none does.
    config: &public
      access: public
      contract: {enforced: true}
    columns:
      - &task {name: task, data_type: string, description: The task's name.}
      - {name: status, data_type: string, description: "serving, needs_data, quarantined (its newest model failed the audit) or blocked (a fatal check failed, or its population rests on hindsight)."}
      - {name: message, data_type: string, description: What happened and what to do.}
      - {name: model_id, data_type: string, description: "The model that serves; NULL if none does."}
      - {name: is_retrained, data_type: boolean, description: Whether this build trained a model for the task.}

  - name: landmark__models
    description: Every model of this dataset that had been trained by landmark_now, with its latest status.
    config: *public
    columns:
      - &model_id {name: model_id, data_type: string, description: The model's id. landmark_pin takes it.}
      - *task
      - {name: status, data_type: string, description: "serving, retired, rejected (worse than the serving one), quarantined, or idle (served last, but not in this build)."}
      - {name: status_reason, data_type: string, description: Why it has that status.}
      - {name: status_changed_at, data_type: timestamp, description: The landmark_now of the last change of status.}
      - {name: message, data_type: string, description: How it compares with its baselines.}
      - {name: model_json, data_type: string, description: "The model as JSON; trees are in XGBoost's own format."}
      - {name: predictor, data_type: string, description: "xgboost, or the baseline that validation preferred."}
      - {name: inputs, data_type: string, description: "The features it reads, a JSON list."}
      - {name: threshold, data_type: double, description: "The lowest score that was likely in validation. Each snapshot is cut at a score of its own."}
      - {name: cutoff_at, data_type: timestamp, description: It learned only from what was known at this time.}
      - {name: watermark_at, data_type: timestamp, description: How far the outcome feed was complete at the cut-off.}
      - {name: definition_version, data_type: string, description: A hash of what shapes the task's rows and labels.}
      - {name: declaration_version, data_type: string, description: A hash of the task's declaration with the declared inputs and features.}
      - {name: test_from, data_type: timestamp, description: The first as_of that it was tested on.}
      - {name: test_until, data_type: timestamp, description: The last as_of that it was tested on.}
      - {name: needs_new_holdout, data_type: boolean, description: Whether another declaration of the task had already been evaluated on that period.}
      - {name: treated_share, data_type: double, description: The share of its training rows that a campaign reached. It estimates risk under that mix.}
      - {name: train_on, data_type: string, description: "all, or holdout if it learned from held-out customers alone."}
      - {name: sample_rate, data_type: double, description: The share of customers that it was trained and tested on.}
      - {name: reference, data_type: string, description: A JSON summary of its training data that drift is measured against.}
      - {name: dataset, data_type: string, description: The landmark_dataset that it belongs to.}
      - {name: run_id, data_type: string, description: The build that trained it.}
      - {name: format_version, data_type: int, description: The version of the stored row's format.}

  - name: landmark__model_checks
    description: What the audit found in each task's newest model. Any failure but untouched_test quarantines it.
    config: *public
    columns:
      - *task
      - *model_id
      - {name: check_name, data_type: string, description: "suspicious_input, temporal_split, mature_labels or untouched_test."}
      - {name: is_passed, data_type: boolean, description: Whether the check passed.}
      - {name: detail, data_type: string, description: What was found.}

  - name: landmark__left_out_inputs
    description: The inputs that were caught knowing the future. No model that reads one serves the task.
    config: *public
    columns:
      - *task
      - {name: feature, data_type: string, description: "The input, as landmark__feature_catalog names it, or an attribute."}
      - {name: selects_rows, data_type: boolean, description: "Whether the task's population names it, so that nobody is scored."}
      - {name: message, data_type: string, description: The evidence when it was caught.}
      - {name: remedy, data_type: string, description: "The YAML that removes it, or vouches for it."}

  - name: landmark__metrics
    description: Validation and test figures of each task's serving model and its baselines.
    config: *public
    columns:
      - *task
      - *model_id
      - &model {name: model, data_type: string, description: xgboost or a baseline.}
      - &split {name: split, data_type: string, description: "The period that the row is about, such as validation or test."}
      - &metric {name: metric, data_type: string, description: "The measure, such as roc_auc, brier, ece or mae."}
      - &value {name: value, data_type: double, description: Its value.}
      - &lower {name: lower, data_type: double, description: The lower end of an interval that resamples customers.}
      - &upper {name: upper, data_type: double, description: The upper end.}
      - {name: is_served, data_type: boolean, description: Whether this is the predictor that gives the scores.}

  - name: landmark__lift
    description: Lift and cumulative gain on the test period, by tenth of the ranking.
    config: *public
    columns:
      - *task
      - *model_id
      - *model
      - {name: decile, data_type: bigint, description: 1 holds the highest scores.}
      - &row_count {name: row_count, data_type: bigint, description: The number of rows.}
      - &actual {name: actual, data_type: double, description: Their mean label.}
      - &lift {name: lift, data_type: double, description: How many times the overall rate they reach.}
      - {name: gain, data_type: double, description: The share of all outcomes caught down to this decile.}

  - name: landmark__reliability
    description: Predicted against actual on the test period, by score bin.
    config: *public
    columns:
      - *task
      - *model_id
      - *model
      - {name: bin, data_type: bigint, description: The number of a bin of equal size.}
      - *row_count
      - &predicted {name: predicted, data_type: double, description: Their mean score.}
      - *actual

  - name: landmark__periods
    description: Predicted against actual, period by period.
    config: *public
    columns:
      - *task
      - *model_id
      - *split
      - {name: period_start, data_type: timestamp, description: The start of the period.}
      - *row_count
      - *predicted
      - *actual

  - name: landmark__importance
    description: How much the serving model leans on each input.
    config: *public
    columns:
      - *task
      - *model_id
      - {name: feature, data_type: string, description: The input's name in landmark__feature_catalog.}
      - {name: family, data_type: string, description: Its family.}
      - {name: description, data_type: string, description: "What it is, in plain words."}
      - {name: importance, data_type: double, description: Its share. A model's shares sum to 1.}
      - {name: direction, data_type: string, description: "`up` if higher values raise the score, `down` if they lower it, `mixed`, or `by_value` for text."}
      - {name: bands, data_type: string, description: "A JSON list of groups of values, each with its share of the rows and its effect on the score's log-odds or logarithm."}

  - name: landmark__segments
    description: The serving model's test results by the customers' tenure, and by each attribute in the task's `segments`.
    config: *public
    columns:
      - *task
      - *model_id
      - {name: segment, data_type: string, description: "`tenure`, or the attribute."}
      - {name: value, data_type: string, description: "Its value at the snapshot. Those of under 10 customers, and all past the 12 commonest, are `(others)`."}
      - {name: value_no, data_type: int, description: Sorts a segment's values.}
      - *row_count
      - {name: customer_count, data_type: bigint, description: The customers who were tested.}
      - *predicted
      - *actual
      - {name: lift, data_type: double, description: The group's own top tenth against its average. NULL with under 10 outcomes.}
      - {name: roc_auc, data_type: double, description: "Within the group. NULL for a number, or with under 10 rows of either class."}

  - name: landmark__coverage
    description: How many of the people who had a task's outcome were in its population, over its last 8 mature snapshots.
    config: *public
    columns:
      - *task
      - {name: first_as_of, data_type: timestamp, description: The first of those snapshots.}
      - {name: last_as_of, data_type: timestamp, description: The last.}
      - {name: outcome_count, data_type: bigint, description: "People with the outcome, counted once in each snapshot's window."}
      - {name: covered_count, data_type: bigint, description: Those of them who were in the population at the snapshot.}
      - {name: coverage, data_type: double, description: Their share.}

  - name: landmark__tiers
    description: Conversion and lift of each tier.
    data_tests:
      - dbt_utils.accepted_range:
          name: landmark__tier_shares_are_shares
          arguments: {column_name: share, min_value: 0, max_value: 1}
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
    config: *public
    columns:
      - *task
      - *model_id
      - *split
      - {name: tier, data_type: string, description: The tier's name.}
      - {name: tier_rank, data_type: bigint, description: Sorts the likeliest tier first.}
      - *row_count
      - {name: share, data_type: double, description: Their share of all rows.}
      - {name: conversion, data_type: double, description: The share of them with the outcome.}
      - *lift

  - name: landmark__splits
    description: The periods that the serving model was trained, validated, tested and refitted on.
    config: *public
    columns:
      - *task
      - *model_id
      - *split
      - {name: first_as_of, data_type: timestamp, description: The period's first decision time.}
      - {name: last_as_of, data_type: timestamp, description: Its last.}
      - {name: cutoff_at, data_type: timestamp, description: Its labels are as they stood at this time.}
      - *row_count
      - {name: customer_count, data_type: bigint, description: The number of customers.}
      - {name: positive_count, data_type: bigint, description: The rows with the outcome.}
      - {name: indeterminate_count, data_type: bigint, description: The rows left out as neither good nor bad.}
      - {name: horizon_days, data_type: double, description: "The days over which outcomes were counted. Under the task's own horizon, the rest is extrapolation."}

  - name: landmark__studies
    description: Backtests, ablations by feature family and look-back comparisons; see landmark_studies.
    config: *public
    columns:
      - *task
      - *model_id
      - {name: study, data_type: string, description: "backtest, ablation or lookback."}
      - {name: variant, data_type: string, description: "What was varied, such as the family left out."}
      - {name: origin_at, data_type: timestamp, description: The cut-off of the fold.}
      - *model
      - *metric
      - *value
      - *lower
      - *upper
      - *row_count
      - {name: is_recommended, data_type: boolean, description: Marks the shortest look-back that ties with the best.}
