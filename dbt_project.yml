name: landmark
version: 0.1.0
config-version: 2
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: landmark

model-paths: [models, python_models]
clean-targets: [target]

on-run-end: "{{ landmark.record_steps(results) }}"

flags:
  send_anonymous_usage_stats: false

models:
  landmark:
    # A project may have targets in other warehouses too. Landmark computes in none of those.
    +enabled: &computes "{{ (target.type in ['duckdb', 'sparksession']) | as_bool }}"
    +materialized: table
    # For Spark, whose Python models would otherwise need Delta Lake.
    +file_format: parquet

data_tests:
  landmark:
    +enabled: *computes

unit_tests:
  landmark:
    +enabled: *computes

exposures:
  landmark:
    +enabled: *computes
