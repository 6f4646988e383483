models:
  - name: landmark__time_travel
    description: Each comparison of the spine, features or labels, rebuilt from what was known at a cut-off, with the same with a future.
  - name: landmark__violations
    description: Up to 100 offending rows for each guard on keys, availability, label maturity and outcome signs.
  - name: landmark__checks
    description: >
      The verdict of each guard. While a fatal one fails, nothing is trained, stored or published; another
      quarantines its task's new model.
  - name: landmark__audit
    config: {access: public, contract: {enforced: true}}
    description: The eight checks that a task's figures rest on, with a verdict for each.
    columns:
      - {name: task, data_type: string, description: '{{ doc("landmark_task") }}'}
      - {name: check_no, data_type: int, description: The check's place among the eight.}
      - {name: check_name, data_type: string, description: What is checked.}
      - {name: is_passed, data_type: boolean, description: The verdict; NULL where the check needs a model and there is none yet.}
      - {name: detail, data_type: string, description: "The evidence, or what failed and where."}
