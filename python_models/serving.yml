models:
  - name: landmark__build
    description: >
      Opens the run. It finds the target's folder in LANDMARK_HOME, and restores from the backup whatever history the
      database lacks. One row, which every other model follows.
  - name: landmark__input_changes
    description: Alerts from comparing the inputs with what the last published run read. An error stops the scoring.
  - name: landmark__this_run
    description: This build's row for landmark__runs, and whether it is dated before the last recorded build.
  - name: landmark__training
    description: Trains the tasks that are due. Holds this build's entries for landmark__registry and each task's status.
  - name: landmark__predictions
    description: What the serving models say of the spine's current rows.
  - name: landmark__exports
    description: Publishes the run. The exports, the backup, the history, the scores and the audiences change together. Lists the files.
