models:
  - name: landmark__selected_events
    description: The events that each task's label asks about, under their own customer.

  - name: landmark__outcome_events
    description: The events that each task's label selects, credited to the customer and to the visitors they were.

  - name: landmark__assigned_candidates
    description: The candidates with which campaigns have drawn customers. They stay in the spine, so that their outcomes are measured.

  - name: landmark__picks
    description: For tasks with `per`, each event in which a customer took a category or an item, which is its `episode_id`.

  - name: landmark__cancellations
    description: The outcomes that belong to one purchase line, numbered.

  - name: landmark__near_lines
    description: The few lines that each cancellation could belong to, of all that its customer bought.

  - name: landmark__returns
    description: Each cancellation with the purchase line that it is matched to in `[known_from, known_until)`, or with none.

  - name: landmark__actions
    description: The events in which the business contacted a customer or held one out.

  - name: landmark__links
    description: >
      Which customer each linked id is known to be, at the end of its chain of links, in `[known_from, known_until)`.
      Before its first link, that is itself.

  - name: landmark__sign_ins
    description: The links that give a visitor another customer, in order, each with the event times that it claims.

  - name: landmark__claims
    description: Whose a visitor's events in `[claims_from, claims_until)` are known to be, in `[known_from, known_until)`.

  - name: landmark__ends
    description: >
      Each end that an episode has had, due or past. It closes the episode until a later row arrives, at `superseded_at`,
      and is believed in `[known_from, known_until)`.

  - name: landmark__split_orders
    description: For an order whose lines have different times, when it began, as known when each of them was.

  - name: landmark__attribute_versions
    description: The part of `landmark__attributes` that was stated of the id itself. Consent is read here.

  - name: landmark__contacts
    description: Earlier builds' campaign assignments, as `contact` and `holdout` events.

  - name: landmark__event_versions
    description: The part of `landmark__events` that a correction, a withdrawal or a link can replace.

  - name: landmark__events
    description: >
      Each version of each event, for each customer it has belonged to. A snapshot sees a row where
      `event_time < as_of and known_from <= as_of and as_of < known_until`. Feature models read this.
    config: {access: public}
    data_tests:
      - dbt_utils.expression_is_true:
          name: landmark__events_are_known_after_they_happen
          arguments: {expression: event_time <= known_from and known_from < known_until}
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
    columns:
      - {name: customer_id, data_type: string, description: '{{ doc("landmark_customer_id") }}'}
      - {name: event_type, description: "What happened, trimmed and in lower case."}
      - {name: event_time, description: When it happened.}
      - {name: available_at, description: When this version arrived.}
      - {name: known_from, description: From when this version was known to be this customer's.}
      - {name: known_until, description: When a correction or a link replaced it; the year 9000 if none has.}
      - {name: is_first_version, description: False for a correction.}

  - name: landmark__attributes
    description: The value that each dimension had, as far as was known, in `[known_from, known_until)`.
    config: {access: public, contract: {enforced: true}}
    data_tests:
      - dbt_utils.mutually_exclusive_ranges:
          name: landmark__attribute_versions_do_not_overlap
          arguments: {lower_bound_column: known_from, upper_bound_column: known_until, partition_by: "customer_id, attribute"}
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
    columns:
      - {name: customer_id, data_type: string, description: The customer.}
      - {name: attribute, data_type: string, description: The attribute's name.}
      - {name: value, data_type: string, description: "Its value, or NULL once it is cleared."}
      - {name: known_from, data_type: timestamp, description: From when the value was both in effect and known.}
      - {name: known_until, data_type: timestamp, description: When another took its place.}
      - {name: is_conflicting, data_type: boolean, description: Another value has the same times; the last in sort order stands.}

  - name: landmark__lines
    description: The events that a task decides on one by one, as they first arrived.
