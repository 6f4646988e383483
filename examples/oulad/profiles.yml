oulad:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('LANDMARK_HOME', 'warehouse') }}/landmark.duckdb"
      threads: 1
