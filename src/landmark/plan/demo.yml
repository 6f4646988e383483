# The demo's vars, as a user would write them but for the prefix `landmark_`.
events: landmark__demo_events
attributes: landmark__demo_attributes
episodes: {from: landmark__demo_episodes, fields: [loan_amount, debt_to_income, housing]}
identities: landmark__demo_identities

# 130 weeks after the simulated shop opens.
now: "2025-06-02 06:00:00"

tasks:
  purchase_7d:
    every: week
    from: "2024-06-03"
    population: {has: view, within_days: 182}
    targeting: {lacks: purchase, lacks_within_days: 7}
    segments: [region]
    label: {event: purchase, horizon_days: 7}

  order_42d:
    every: week
    score_every: day
    from: "2024-06-03"
    population: {has: purchase, within_days: 364}
    label: {event: purchase, horizon_days: 42}
    lookback_days: 180
    predict: [days_until, value]

  spend_60d:
    every: month
    from: "2023-12-01"
    population: {has: purchase, within_days: 364}
    label: {event: purchase, agg: sum, horizon_days: 60}

  next_product:
    from: "2024-03-01"
    population: {has: purchase, within_days: 364}
    label: {event: purchase, per: item_id, horizon_days: 28}
    top: 3

  inactive_60d:
    every: month
    from: "2023-12-01"
    population: {has: purchase, within_days: 182}
    label: {event: purchase, absent: true, horizon_days: 60}

  subscription_churn:
    every: month
    from: "2023-06-01"
    population: {episode: subscription}
    label: {episode_ends: true, horizon_months: 1}
    predict: [survival]

  return_risk:
    every: event
    from: "2023-12-04"
    population: {event: purchase}
    label: {event: return, horizon_days: 30}

  credit_bad:
    description: Which loans will be 90 days late within 18 months?
    every: episode
    population: {episode: loan}
    families: [decision, custom]
    label:
      event: delinquency
      where: {value: {min: 90}}
      indeterminate: {event: delinquency, where: {value: {min: 30}}}
      horizon_months: 18

  mail_response:
    description: Who will respond to the mailing that they were drawn for?
    every: episode
    from: "2023-06-05"
    population: {episode: mailing}
    label: {event: response, gap_days: 28, horizon_days: 42}

features:
  carts: {event: cart, agg: count, days: [3]}
  late_notices: {event: delinquency, agg: count, days: [730]}

campaigns:
  monday_offer:
    task: purchase_7d
    top: 300
    budget: 100
    cost_per_contact: 0.5
    holdout: 0.25
    consent: {consent: "yes"}
    suppress: {events: [ticket_opened], within_days: 14}
    frequency_cap: {contacts: 2, days: 28}
