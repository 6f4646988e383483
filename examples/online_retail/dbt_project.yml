name: online_retail
config-version: 2
profile: online_retail

flags:
  send_anonymous_usage_stats: false

vars:
  landmark_now: "2011-12-10"

  landmark_events:
    - &invoice_lines
      from: data/year_2009_2010.parquet
      columns:
        customer_id: Customer ID
        event_time: InvoiceDate
        order_id: Invoice
        item_id: StockCode
        value: {sql: Quantity * Price}
      event_type:
        cancellation: Invoice like 'C%'
        purchase: true
      # Invoices starting with A write off debts. Both years hold 1 to 9 December 2010.
      where: Price > 0 and Invoice not like 'A%' and InvoiceDate < '2010-12-01'
    - <<: *invoice_lines
      from: data/year_2010_2011.parquet
      where: Price > 0 and Invoice not like 'A%'

  landmark_tasks:
    purchase_7d:
      population: {has: purchase}
      label: {event: purchase, horizon_days: 7}
      test_from: "2011-10-10"
    next_order_42d:
      population: {has: purchase}
      label: {event: purchase, horizon_days: 42}
      predict: [days_until, value]
      test_from: "2011-09-05"
    inactive_90d:
      population: {has: purchase, within_days: 90}
      label: {absent: purchase, horizon_days: 90}
    return_risk:
      every: event
      population: {event: purchase}
      label: {event: cancellation, horizon_days: 30}
      test_from: "2011-09-12"
