models:
  - name: landmark__calendar
    description: The snapshot times of each task on a grid.

  - name: landmark__memberships
    description: When each customer met each rule of a population, as known then, in `[met_from, met_until)`.

  - name: landmark__episode_decisions
    description: When each task decides on each episode, and whose it was then. `account_id` is the id that its source gives.

  - name: landmark__holdings
    description: >
      For tasks with `per`, all that each customer had taken by each snapshot, as known then. `weight` counts the days
      on which they did, halved every 120 days, and `recent_weight` every 30.

  - name: landmark__popularity
    description: How many customers had taken each category or item by each snapshot, beside how many had taken any.

  - name: landmark__affinities
    description: What customers with the same tastes had taken, for each customer and snapshot, closest first.

  - name: landmark__candidates
    description: The bounded list of categories or items that a task with `per` considers for each customer and snapshot.

  - name: landmark__spine
    config: {access: public, contract: {enforced: true}}
    description: One row for each task, customer, episode and decision time in the task's population, as it was known then.
    columns:
      - {name: task, data_type: string, description: '{{ doc("landmark_task") }}'}
      - {name: customer_id, data_type: string, description: '{{ doc("landmark_customer_id") }}'}
      - {name: episode_id, data_type: string, description: '{{ doc("landmark_episode_id") }}'}
      - {name: as_of, data_type: timestamp, description: '{{ doc("landmark_as_of") }}'}
      - {name: eligible, data_type: boolean, description: Whether the row is in the targeting population. Every row is modelled and scored.}
      - {name: eligibility_version, data_type: string, description: A hash of the task's population and targeting rules.}
      - {name: is_on_grid, data_type: boolean, description: Whether the row may train and test; false for one that only `score_every` adds.}
      - {name: is_current, data_type: boolean, description: Whether this build scores the row.}

  - name: landmark__spine_size
    description: An estimate of the spine's rows. Building it stops the run if they pass landmark_max_spine_rows.
