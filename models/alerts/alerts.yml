models:
  - name: landmark__alerts
    description: The alerts that are open in this build. An error stops publication; a warning does not.
    config:
      contract: {enforced: true}
    columns:
      - {name: alert_id, data_type: string, description: The same in every build for as long as the alert is open.}
      - &kind {name: kind, data_type: string, description: "Which alert it is, such as stalled_feed."}
      - {name: severity, data_type: string, description: error or warning.}
      - &task {name: task, data_type: string, description: "The task, or NULL for what may affect any task."}
      - &subject {name: subject, data_type: string, description: "Where: the feed, source, feature, task or check."}
      - &message {name: message, data_type: string, description: What happened.}
      - &remedy {name: remedy, data_type: string, description: What to do.}

  - name: landmark__input_alerts
    description: Warnings about stalled, changed, late or conflicting inputs.
    columns: [*kind, *subject, *message, *remedy]

  - name: landmark__model_alerts
    description: Warnings about features, scores and the outcomes that followed them.
    columns: [*kind, *task, *subject, *message, *remedy]

  - name: landmark__feed_volumes
    description: Each feed's last complete day and week, against 4 to 15 weeks before.
    columns:
      - &feed {name: feed, description: An event or episode type.}
      - {name: span_days, description: "1 for the day, 7 for the week."}
      - {name: last_day, description: The last day whose rows should have arrived.}
      - {name: row_count, description: Rows dated in the span.}
      - {name: usual_count, description: A typical count for such a span.}
      - {name: is_unusual, description: "Whether the change is large, and beyond the feed's own variation."}

  - name: landmark__feed_delays
    description: How late each feed's rows arrived in the last week, and in the eight weeks before.
    columns:
      - *feed
      - {name: usual_hours, description: The 99th percentile of delays in the earlier weeks.}
      - {name: recent_hours, description: "The same in the last week, and so the allowance to recommend."}
      - {name: allowance_hours, description: "The allowance in force a week ago, if the feed has one."}
      - {name: arrival_count, description: Arrivals in the last week; the lines of an order count once.}
      - {name: late_count, description: "Those over an hour past the allowance or, without one, the usual delay."}
      - {name: is_growing, description: "Whether over 5% were late, beyond chance."}
      - {name: last_complete_day, description: "The last day whose rows should have arrived, given these delays."}

  - name: landmark__quiet_feeds
    description: Feeds that are silent now, for abnormally long, while others flow.
    columns:
      - *feed
      - {name: silent_from, description: The day after its newest row.}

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
    columns:
      - *own_task
      - {name: feature, description: "The feature, or NULL on the row for the task's scores."}
      - {name: source, description: The feature's source in the catalog.}
      - name: status
        description: >
          stable, drifted, emptied, not_assessable (too few values) or not_compared (it is expected to move,
          and has not emptied).
      - {name: psi, description: The population stability index.}
      - {name: psi_limit, description: "0.25, plus what chance could give in samples of this size."}
      - {name: missing_share, description: The share of the newest week's sample that is NULL.}
      - {name: unseen_count, description: Scored rows with a category that the serving model never saw.}
      - {name: unseen_values, description: The commonest of those categories.}

  - name: landmark__served_features
    description: A sample of the inputs that the last five weeks' builds served, against this build's values for them.
    columns:
      - *own_task
      - {name: feature, description: The input.}
      - {name: row_count, description: Rows compared.}
      - {name: changed_count, description: Rows whose value is no longer the one that was served.}

  - name: landmark__expectations
    description: The result of each Great Expectations expectation, on the newest rows of its relation.
    columns:
      - {name: suite, description: "events, attributes, episodes, features or scores."}
      - {name: task, description: The task whose scores were checked; NULL in other suites.}
      - {name: expectation, description: Its type and arguments.}
      - {name: severity, description: The severity of its alert.}
      - {name: is_declared, description: Whether it comes from landmark_expectations.}
      - {name: is_passed, description: False also if it could not be run.}
      - {name: detail, description: What was found.}
      - {name: row_count, description: The size of the sample.}

  - name: landmark__deliveries
    description: Posts new alerts to the webhook. One row per open alert.
    columns:
      - {name: alert_id, description: The alert.}
      - {name: delivery, description: "sent, sent earlier, no webhook, backdated build, or failed with the cause."}
      - {name: is_failed, description: Whether the webhook was tried and did not take it.}

  - name: landmark__report
    description: Writes report.html. One row.
    columns:
      - {name: path, description: Where the report is.}
      - {name: failure, description: "Why it could not be made, or NULL."}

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
