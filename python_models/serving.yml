models:
  - name: landmark__this_run
    description: This build's row for landmark__runs, and whether it is dated before the last recorded build.
  - name: landmark__training
    description: Trains the tasks that are due. Holds this build's entries for landmark__registry and each task's status.
  - name: landmark__predictions
    description: What the serving models say of the spine's current rows.
  - name: landmark__exports
    description: Writes the Parquet exports and the backup of the state, lists those files, and prints the results.
