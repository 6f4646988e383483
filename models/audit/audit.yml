models:
  - name: landmark__time_travel
    description: Each comparison of the spine, features or labels, rebuilt from what was known at a cut-off, with the same with a future.
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: model, data_type: string, description: The model that was rebuilt.}
      - {name: is_own, data_type: boolean, description: Whether it is one of the user's feature models.}
      - {name: cutoff_at, data_type: timestamp, description: The moment travelled to.}
      - {name: row_count, data_type: bigint, description: Rows compared.}
      - {name: is_passed, data_type: boolean, description: Whether they were the same.}
      - {name: detail, data_type: string, description: "The first difference, or why the model could not be rebuilt."}

  - name: landmark__violations
    description: Up to 100 offending rows for each guard on keys, availability, label maturity and outcome signs.
    config: {access: public, contract: {enforced: true}}
    columns:
      - &check_name {name: check_name, data_type: string, description: The guard.}
      - {name: task, data_type: string, description: "The task, or NULL for all."}
      - {name: customer_id, data_type: string, description: The customer of an offending row.}
      - {name: as_of, data_type: timestamp, description: Its decision time.}
      - {name: problem, data_type: string, description: What is wrong with it.}
      - {name: row_count, data_type: bigint, description: How many rows have that problem.}

  - name: landmark__checks
    description: >
      The verdict of each guard. While a fatal one fails, nothing is trained, stored or published; another
      quarantines its task's new model.
    config: {access: public, contract: {enforced: true}}
    columns:
      - {name: task, data_type: string, description: The task.}
      - *check_name
      - {name: is_passed, data_type: boolean, description: Its verdict.}
      - {name: is_fatal, data_type: boolean, description: Whether a failure stops the build.}
      - {name: detail, data_type: string, description: "The evidence, or what failed and where."}

  - name: landmark__hindsight
    description: >
      The fields and attributes that this build's search caught knowing the future, once for each task that uses
      them. landmark__left_out_inputs has the verdicts in force.
