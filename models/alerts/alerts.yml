models:
  - name: landmark__alerts
    description: The alerts that are open in this build. An error stops publication; a warning does not.
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: alert_id, data_type: string, description: The same in every build for as long as the alert is open.}
      - &kind {name: kind, data_type: string, description: "Which alert it is, such as stalled_feed."}
      - {name: severity, data_type: string, description: error or warning.}
      - &task {name: task, data_type: string, description: "The task, or NULL for what may affect any task."}
      - &subject {name: subject, data_type: string, description: "Where: the feed, source, feature, task or check."}
      - &message {name: message, data_type: string, description: What happened.}
      - &remedy {name: remedy, data_type: string, description: What to do.}

  - name: landmark__input_alerts
    description: Alerts about missing, changed, late or conflicting inputs.
    columns:
      - *kind
      - {name: severity, description: error or warning.}
      - *subject
      - *message
      - *remedy

  - name: landmark__model_alerts
    description: Warnings about features, scores and the outcomes that followed them.
    columns:
      - *kind
      - *task
      - *subject
      - *message
      - *remedy

  - name: landmark__score_outcomes
    description: The newest published scores whose outcomes are known, against those outcomes. One row per task.
    columns:
      - &own_task {name: task, description: The task.}
      - {name: first_as_of, description: The first decision compared.}
      - {name: last_as_of, description: The last decision compared.}
      - {name: row_count, description: Scores compared.}
      - {name: predicted, description: Their mean.}
      - {name: actual, description: The mean of their labels.}
      - {name: roc_auc, description: How well they ranked the outcomes; NULL for a number.}
      - {name: test_roc_auc, description: The same in the serving model's test.}
      - {name: is_level_off, description: "Whether predicted and actual differ by half, beyond chance."}
      - {name: is_ranking_off, description: Whether the ranking has clearly lost half its edge over chance.}

  - name: landmark__drift
    description: Each task's features and scores in the newest week, against earlier weeks, on a sample of customers.
    config: {access: public}
    columns:
      - {name: task, data_type: string, description: The task.}
      - {name: feature, data_type: string, description: "The feature, or NULL on the row for the task's scores."}
      - {name: source, data_type: string, description: The feature's source in the catalog.}
      - {name: status, data_type: string, description: "stable, drifted, emptied, not_assessable (too few values) or not_compared (it is expected to move, and has not emptied)."}
      - {name: psi, data_type: double, description: The population stability index.}
      - {name: psi_limit, data_type: double, description: "0.25, plus what chance could give in samples of this size."}
      - {name: missing_share, data_type: double, description: The share of the newest week's sample that is NULL.}
      - {name: unseen_count, data_type: bigint, description: Scored rows with a category that the serving model never saw.}
      - {name: unseen_values, data_type: string, description: The commonest of those categories.}

  - name: landmark__served_features
    description: A sample of the inputs that the last five weeks' builds served, against this build's values for them.
    columns:
      - *own_task
      - {name: feature, description: The input.}
      - {name: row_count, description: Rows compared.}
      - {name: changed_count, description: Rows whose value is no longer the one that was served.}

  - name: landmark__expectations
    description: The result of each Great Expectations expectation, on the newest rows of its relation.
    config: {access: public}
    columns:
      - {name: suite, data_type: string, description: "events, attributes, episodes, features or scores."}
      - {name: task, data_type: string, description: The task whose scores were checked; NULL in other suites.}
      - {name: expectation, data_type: string, description: Its type and arguments.}
      - {name: severity, data_type: string, description: The severity of its alert.}
      - {name: is_declared, data_type: boolean, description: Whether it comes from landmark_expectations.}
      - {name: is_passed, data_type: boolean, description: False also if it could not be run.}
      - {name: detail, data_type: string, description: What was found.}
      - {name: row_count, data_type: bigint, description: The size of the sample.}

  - name: landmark__deliveries
    description: Posts new alerts to the webhook. One row per open alert.
    config: {access: public}
    columns:
      - {name: alert_id, data_type: string, description: The alert.}
      - {name: delivery, data_type: string, description: "sent, sent earlier, no webhook, backdated build, or failed with the cause."}
      - {name: is_failed, data_type: boolean, description: Whether the webhook was tried and did not take it.}

  - name: landmark__report
    description: Writes report.html. One row.
    columns:
      - {name: path, description: Where the report is.}
      - {name: failure, description: "Why it could not be made, or NULL."}
      - {name: verdicts, description: "Whether to use each task's scores, as JSON."}

  - name: landmark__gate
    description: >
      One row, built once the alerts have been sent and the report written. Everything that is published
      depends on it, so a failed test here stops publication and nothing else.
    columns:
      - {name: run_id, description: The run that was judged.}
      - {name: error_count, description: Open errors.}
      - {name: warning_count, description: Open warnings.}
      - {name: unsound_count, description: "Keys whose new score is missing, doubled or no probability."}
      - {name: undelivered_count, description: Alerts that the webhook did not take.}
      - {name: report_failure, description: "Why the report could not be made, or NULL."}
