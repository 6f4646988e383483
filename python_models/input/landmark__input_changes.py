def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.state import changes

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        changes.compare_inputs,
        changes.SCHEMA,
        state=["runs", "input_log", "erasures"],
        build=dbt.ref("landmark__build"),
        clock=dbt.ref("landmark__clock"),
        profile=dbt.ref("landmark__input_profile"),
        input_counts=dbt.ref("landmark__input_counts"),
    )
