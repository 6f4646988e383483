models:
  - name: landmark__task_feeds
    description: The feeds that each task's label reads.

  - name: landmark__campaigns
    description: One row per declared campaign, with its defaults filled in.

  - name: landmark__tasks
    description: The declared tasks as rows, validated and with defaults filled in. `definition` has each one whole, as JSON.

  - name: landmark__build
    description: >
      Opens the run. It finds the target's folder in LANDMARK_HOME, and restores from the backup whatever history the
      database lacks. One row, which every other model follows.

  - name: landmark__settings
    description: The run's id and target, and the project's vars as JSON. It follows every input, and all of Landmark follows it.

  - name: landmark__steps
    description: The models that earlier dbt commands have built since this run opened.

  - name: landmark__population_rules
    description: One row per rule of each task's population and targeting.

  - name: landmark__plan
    description: What the declarations alone decide, as rows of JSON that SQL models loop over.

  - name: landmark__input_plan
    description: Each source's reader, columns and notation, as rows of JSON.
