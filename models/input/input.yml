models:
  - name: landmark__erased_ids
    description: The hashes of the erased ids, and of any visitor whom the sources link to one. Their rows are not read.

  - name: landmark__input_counts
    description: The usable rows and their customers, counted by source, type and week.

  - name: landmark__stored_events
    description: The typed events as they are stored, with only the columns that some source has.

  - name: landmark__doubled_days
    description: >
      The days, or parts of a day, on which a source's events of one type all come `load_count` times. Their copies are
      left out where `is_dropped`; the other days have too few customers to tell.

  - name: landmark__typed_events
    description: Every row of the event sources, mapped and typed. Rows that cannot be used have an `exclusion_reason`.

  - name: landmark__typed_attributes
    description: Every row of the attribute sources, typed, with one row per version and attribute.

  - name: landmark__typed_episodes
    description: Every row of the episode sources, typed, with their own fields.

  - name: landmark__typed_identities
    description: Every row of the sources that link visitors to customers, typed.

  - name: landmark__typed_watermarks
    description: Every row of the watermark sources, typed.

  - name: landmark__input_profile
    description: >
      The typed rows counted by input, source, type, reason, day and day of arrival. The clock, the exclusions and
      the verdict on the inputs read this, so that the rows are scanned once.

  - name: landmark__clock
    description: One row, the moment that the build takes for now.
    config: {access: public}
    columns:
      - {name: now_at, data_type: timestamp, description: Nothing that arrived after this is read.}
      - {name: is_archive, data_type: boolean, description: "A dataset that was never live has stopped arriving, so `now_at` is the first midnight after the newest arrival."}
      - {name: is_availability_assumed, data_type: boolean, description: "Some events have no `available_at`, and count as known when they happened."}

  - name: landmark__exclusions
    description: Counts of the rows that were left out, by input and reason.
    config: {access: public, contract: {enforced: true}}
    columns:
      - &input {name: input, data_type: string, description: "events, attributes, episodes, identities or watermarks."}
      - &reason {name: reason, data_type: string, description: "The first rule that the row broke, such as `no customer_id` or `unreadable event_time`."}
      - {name: row_count, data_type: bigint, description: Rows left out for this reason.}

  - name: landmark__excluded_rows
    description: The rows behind `landmark__exclusions`. It is built even when they stop the build.
    config: {access: public, contract: {enforced: true}}
    columns:
      - *input
      - {name: source, data_type: string, description: "The model, seed, source table or file, as the var names it."}
      - *reason
      - {name: customer_id, data_type: string, description: "The row's customer, if it has one."}
      - {name: happened_at, data_type: timestamp, description: "The row's own time, if it could be read."}
      - {name: source_row, data_type: string, description: The mapped columns as `name=value` text. A faulty row shows them as the source wrote them.}

  - name: landmark__input_findings
    description: >
      What inspecting the inputs found, with the remedy. An `error` stops the build at `landmark__input_summary`, a
      `warning` becomes an alert, and a `note` is only logged.

  - name: landmark__discarded_copies
    description: The sources in another warehouse that still have rows of erased customers. Their copies are deleted once read.

  - name: landmark__input_summary
    description: What was read from each source. Building it stops the run if the inputs cannot give a right result.
    columns:
      - name: input
        description: events, attributes, episodes, identities or watermarks.
      - name: source
        description: The model, seed, source table or file, as the var names it.
      - name: row_count
        description: Rows that passed the source's filter, without those that arrived after now.
      - name: usable_count
        description: Those of them that were not left out.
      - name: newest_arrival_at
        description: When the newest usable row arrived.

  - name: landmark__input_events
    description: >
      Usable events that had arrived by now, with every version of a corrected one. `source_no` scopes event and
      order ids; one of `customer_id` and `visitor_id` is set.

  - name: landmark__input_attributes
    description: Usable attribute values that had arrived by now. One may arrive before it applies.

  - name: landmark__input_episodes
    description: One row per customer and episode, with the fields of its first row and its end if that has come and still stands.

  - name: landmark__input_ends
    description: >
      What each row of an episode said of its end, which may be nothing. The row outranks earlier ones from `stated_at`,
      and its end is known from `end_available_at`.

  - name: landmark__input_retractions
    description: The later versions of events that fail their source's `where`, and so withdraw the event.

  - name: landmark__input_identities
    description: Usable links from visitors to customers that had arrived by now.

  - name: landmark__input_watermarks
    description: Statements recorded by now that a feed is complete up to some time.

  - name: landmark__input_changes
    description: Alerts from comparing the inputs with what the last published run read. An error stops the scoring.
