models:
  - name: landmark__vocabulary
    description: The event types and attributes that the data has, which decide the built-in features.

  - name: landmark__arrivals
    description: The first version of every event, and each episode's start and end, by feed.

  - name: landmark__arrival_hours
    description: Arrivals counted by feed, the day and the three hours in which they happened, the hour they arrived and their delay.

  - name: landmark__feed_days
    description: How many rows each feed has for each day, and when the first of them arrived.

  - name: landmark__due_days
    description: Each day of each feed, with when it was due, the visits that had come by then, and how many were usual.

  - name: landmark__missing_days
    description: The days of each gap, with how much they lacked and from when until when. Labels, features and alerts read it.

  - name: landmark__open_gaps
    description: Each gap that is open now, with the words that name it and the line of YAML that settles it.

  - name: landmark__late_rows
    description: In outcome feeds without `available_at`, the rows that each build found in weeks that the one before had passed.

  - name: landmark__watermarks
    description: How far each outcome feed was complete at each moment, as stated or as inferred from its arrivals.

  - name: landmark__task_watermarks
    description: The watermark of each task's slowest feed at each moment.

  - name: landmark__silences
    description: The gaps in each feed, found or declared lost. One that closed in parts has a row for each.
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: feed, data_type: string, description: An event or episode type.}
      - {name: silent_from, data_type: timestamp, description: When the gap began.}
      - {name: silent_until, data_type: timestamp, description: When it ended.}
      - {name: known_from, data_type: timestamp, description: From when it was known.}
      - {name: closed_at, data_type: timestamp, description: When it was filled or explained; the year 9000 while it is open.}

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
