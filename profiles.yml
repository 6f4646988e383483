landmark:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('LANDMARK_HOME', 'warehouse') }}/landmark.duckdb"
      # DuckDB and XGBoost each use every core, so dbt runs one model at a time.
      threads: 1
      retries:
        connect_attempts: 4
      config_options:
        autoinstall_known_extensions: false
        TimeZone: UTC
        storage_compatibility_version: v1.4.0
