# Declarations in many spellings, and the data that they meet. first_release.json holds what release 0.1.0 made of
# them, so neither file may change: add a case to another file.
demo:
  is_demo: true
  vars: {}
  event_types: [cart, contact, delinquency, payment, payment_failed, purchase, response, return, ticket_opened, ticket_resolved, view]
  attributes: [consent, plan, region]

default_task:
  vars: {events: orders.csv}
  event_types: [purchase]

own_roles:
  vars:
    session_minutes: 12.5
    event_roles: {return: null, purchase: [Checkout, " sale "], action: email_sent, billing: [refund]}
    events:
      - views
      - {event_type: {sale: true, refund: "qty < 0"}, from: "{{ env_var('DATA') }}/café.csv", columns: {value: {sql: a * b}, category: null}}
    attributes: {from: history, fields: null, csv: {skip: 2, delim: ";"}}
    episodes: null
    timezone: Europe/Berlin
    skip_attributes: Email
    allowance_hours: 0
    max_features: 900
    now: "2024-04-01"
  event_types: ["7 up", checkout, contact, email_sent, holdout, "it's {odd} <b>", item, refund, return, sale, übung]
  attributes: [email, first name, renewal_date, score, signed_at, tenure]

spellings:
  vars:
    events: orders
    default_features: false
    feature_models: [baskets, by_line]
    timeless_tables: countries
    tasks:
      2024: {label: {event: Purchase, horizon_days: 7.0}, predict: null, recall: 1}
      hours:
        every: 6 hours
        score_every: 1 hour
        from: "2024-03-11T06:30:00.250+02:00"
        test_from: "2024-05-01 06:00"
        population: {has: [view, VIEW, 404], within_days: 0.5, lacks: purchase, attributes: {Plan: [Pro, 3], " plan": true}}
        targeting: {within_days: 3, attributes: {consent: false}}
        label: {event: [purchase, order], horizon_hours: 48, gap_days: 0.0, where: {Sales Channel: [Web, true, 1.5], amount: {max: 9.5, min: -2}}}
        families: usage
        lookback_days: 180
        trusted_inputs: [seats, 7]
        train_on: holdout
        predict: [survival, days_until]
      quiet: {every: month, label: {absent: [purchase], horizon_months: 2, indeterminate: [outage]}}
      quiet_too: {every: day, label: {event: purchase, absent: true, horizon_days: 60, follow_up_days: 90}}
      followed: {label: {event: order, horizon_days: 10, follow_up_days: 90}, predict: survival, families: []}
      amount: {every: 36 hours, label: {event: purchase, agg: mean, horizon_hours: 30}}
      ends: {population: {episode: " Loan "}, label: {episode_ends: true, horizon_days: 30}, predict: [survival]}
      bad:
        every: episode
        population: {episode: loan}
        label: {event: delinquency, where: {value: {min: 90}}, indeterminate: {where: {value: {min: 30.0}}}, horizon_months: 18}
      lines: {every: event, population: {event: purchase}, label: {event: refund, horizon_days: 30}}
      any_line: {every: event, population: {event: purchase}, label: {event: refund, match: customer, horizon_days: 30}}
    features:
      Web_Margin:
        where: {quantity: {min: 2}, Channel: [web, "it's"], b: 1}
        event: [purchase, order]
        agg: sum
        column: Net Margin
        days: [1, 0.5, 90.0, all]
        family: purchases
        description: marge réalisée
      shops: {event: purchase, agg: distinct, column: shop, days: 30}
      since: {event: view, agg: recency, description: null}
      clicks: {event: view, agg: sessions, days: [7, 3.5], family: usage, description: 5}
      gaps: {event: view, agg: gap_stddev}
      seats: {attribute: " Seats", type: number}
      renewal: {attribute: renewal, type: date, family: billing}
  event_types: [order, purchase, view]
  attributes: [plan, seats]
  feature_models:
    baskets: {checksum: f00d, columns: {customer_id: VARCHAR, AS_OF: TIMESTAMP, Dearest_Line: "DECIMAL(18,4)", aisle: VARCHAR}}
    by_line: {checksum: 0ab1, columns: {task: VARCHAR, customer_id: VARCHAR, episode_id: VARCHAR, as_of: TIMESTAMP, is_gift: BOOLEAN}}

replaced_built_in:
  vars:
    events: {from: orders.csv, event_type: purchase}
    features: {purchase_recency: {event: view, agg: recency}, purchase_spend: {event: purchase, agg: mean, days: [7, 8]}}
  event_types: [purchase, view]
