def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.state import runs

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        lambda warehouse: runs.describe_run(warehouse, dbt.landmark["lineage"]),
        runs.SCHEMA,
        state=["runs"],
        build=dbt.ref("landmark__build"),
        clock=dbt.ref("landmark__clock"),
        input_summary=dbt.ref("landmark__input_summary"),
        exclusions=dbt.ref("landmark__exclusions"),
        watermarks=dbt.ref("landmark__watermarks"),
        # The queries behind these three are what the run's hash covers.
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
        label_versions=dbt.ref("landmark__label_versions"),
    )
