name: oulad
config-version: 2
profile: oulad

flags:
  send_anonymous_usage_stats: false

vars:
  landmark_now: "2015-02-02"

  landmark_events:
    from: data/events.parquet

  landmark_episodes:
    from: data/enrolments.parquet
    episode_type: enrolment
    # The first text field says which enrolments are compared with each other.
    fields: [module, education, deprivation_band, age_band, earlier_attempts, credits, registration_day]

  landmark_tasks:
    withdrawal_28d:
      population: {episode: enrolment}
      # A course that runs to its end is no withdrawal, so the label is the event and not the episode's end.
      label: {event: withdrawal, horizon_days: 28}
      test_from: "2014-11-03"
