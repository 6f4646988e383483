landmark:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('LANDMARK_HOME', 'warehouse') }}/landmark.duckdb"
      # DuckDB and XGBoost each use every core, so dbt runs one model at a time.
      threads: 1
      plugins:
        - module: landmark.serving.plugin
          config:
            wait_seconds: "{{ env_var('LANDMARK_WAIT_SECONDS', '15') }}"
      config_options:
        autoinstall_known_extensions: false
        # Past this DuckDB spills to disk, which leaves room for training in the same process.
        memory_limit: "{{ env_var('LANDMARK_MEMORY', '3GB') }}"
        storage_compatibility_version: v1.4.0
        TimeZone: UTC
    spark:
      type: sparksession
      # A master, such as spark://host:7077, or a Spark Connect address, such as sc://host:15002.
      address: "{{ env_var('LANDMARK_SPARK', 'local[*]') }}"
      home: "{{ env_var('LANDMARK_HOME', 'warehouse') }}"
      schema: main
      threads: 1
      server_side_parameters:
        spark.driver.memory: "{{ env_var('LANDMARK_SPARK_MEMORY', '4g') }}"
        spark.sql.shuffle.partitions: "{{ env_var('LANDMARK_SPARK_PARTITIONS', '8') }}"
