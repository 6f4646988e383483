models:
  - name: landmark__runs
    description: What each published build read and ran, for every dataset. Append-only.
    data_tests:
      - dbt_utils.recency:
          name: landmark__a_build_ran_lately
          arguments: {field: run_started_at, datepart: day, interval: 8}
          config:
            enabled: "{{ var('landmark_dbt_utils', false) | as_bool }}"
            severity: warn
    config:
      access: public
      contract: {enforced: true}
    columns:
      - {name: run_id, data_type: string, description: dbt's invocation id.}
      - {name: dataset, data_type: string, description: The build's landmark_dataset.}
      - {name: run_started_at, data_type: timestamp, description: When the build began to read its inputs (UTC).}
      - {name: now_at, data_type: timestamp, description: The moment it took for now. Nothing that arrived later was read.}
      - {name: is_archive, data_type: boolean, description: Whether the data had long stopped arriving.}
      - {name: is_availability_assumed, data_type: boolean, description: Whether events without available_at counted as available when they happened.}
      - {name: query_hash, data_type: string, description: SHA-256 of the compiled SQL from the inputs to the features and labels.}
      - {name: input_version, data_type: string, description: A hash of the declared inputs and features. A change retrains every task.}
      - {name: sources, data_type: string, description: Each source's row counts and newest arrival (JSON).}
      - {name: watermarks, data_type: string, description: How far each feed was complete (JSON).}
      - {name: exclusions, data_type: string, description: Rows left out by input and reason (JSON).}
      - {name: versions, data_type: string, description: The versions of Landmark and its libraries (JSON).}
      - {name: settings, data_type: string, description: Every setting of the build (JSON).}
      - {name: format_version, data_type: int, description: The version of the stored row's format.}
      - {name: target, data_type: string, description: The dbt target that built it; NULL in format 1.}
      - {name: location, data_type: string, description: "A hash of that target's database and schema, by which two targets that share them are told."}

  - name: landmark__input_log
    description: Each published run's landmark__input_counts, which the next run is compared with. Append-only.

  - name: landmark__erasures
    description: A hash of each id that `landmark erase` removed, by which the input layer keeps its rows out.

  - name: landmark__registry
    description: >
      Every dataset's models, their results and each change of their status, told apart by `part`. One
      append-only table, so that a build stores all of its entries or none.

  - name: landmark__registry_entries
    description: This build's entries, stored yet or not, and its dataset's earlier ones up to landmark_now.

  - name: landmark__score_log
    description: >
      Every dataset's published scores, append-only. A key has a later row when another model, or changed
      data, gave it another score; `is_first` marks the one that stands in landmark__score_history.
