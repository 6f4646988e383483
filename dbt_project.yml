name: landmark
version: 0.2.0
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
    +materialized: landmark_table
    # For Spark, whose Python models would otherwise need Delta Lake.
    +file_format: parquet
    # Your own schema holds the tables that the docs send you to. The steps in between have a schema of their own.
    +schema: landmark_work
    plan:
      landmark__build: &yours {+schema: null}
      landmark__tasks: *yours
    input:
      landmark__clock: *yours
      landmark__excluded_rows: *yours
      landmark__exclusions: *yours
    history:
      landmark__attributes: *yours
      landmark__events: *yours
      landmark__lines: *yours
      landmark__returns: *yours
    feeds:
      landmark__feed_volumes: *yours
      landmark__late_rows: *yours
      landmark__silences: *yours
    spine:
      landmark__spine: *yours
    features:
      landmark__episode_features: *yours
      landmark__feature_catalog: *yours
      landmark__features: *yours
    labels:
      landmark__label_versions: *yours
      landmark__labels: *yours
    audit:
      +schema: null
      landmark__hindsight: &work {+schema: landmark_work}
    marts:
      +schema: null
      landmark__new_customers: *work
      landmark__predictions: *work
      landmark__registry_entries: *work
      landmark__this_run: *work
      landmark__tier_ranks: *work
      landmark__training: *work
      landmark__unlogged_scores: *work
    campaigns:
      landmark__campaign_results: *yours
      landmark__campaign_rules: *yours
      landmark__qini: *yours
      landmark__uplift_models: *yours
    alerts:
      landmark__alerts: *yours
      landmark__deliveries: *yours
      landmark__drift: *yours
      landmark__expectations: *yours
    state:
      +schema: null
      landmark__exports: *work

seeds:
  landmark:
    +schema: landmark_work

data_tests:
  landmark:
    +enabled: *computes

unit_tests:
  landmark:
    +enabled: *computes

exposures:
  landmark:
    +enabled: *computes
