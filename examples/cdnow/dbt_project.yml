name: cdnow
config-version: 2
profile: cdnow

flags:
  send_anonymous_usage_stats: false

vars:
  landmark_now: "1998-07-01"

  landmark_events:
    from: "{{ env_var('VIRTUAL_ENV', '../../.venv') }}/lib/python*/site-packages/lifetimes/datasets/CDNOW_master.txt"
    columns:
      event_time: date
      quantity: number_of_cds
      value: dollar_value
    event_type: purchase
    where: dollar_value > 0

  landmark_tasks:
    purchase_7d:
      population: {has: purchase}
      label: {event: purchase, horizon_days: 7}
      test_from: "1998-05-04"
    next_order_42d:
      population: {has: purchase}
      label: {event: purchase, horizon_days: 42}
      predict: [days_until, value]
      test_from: "1998-03-30"
    inactive_90d:
      population: {has: purchase, within_days: 90}
      label: {absent: purchase, horizon_days: 90}
