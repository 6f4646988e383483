def model(dbt, session):
    from landmark import guards
    from landmark.dbt_model import run
    from landmark.state import copies

    dbt.config(materialized="table")
    # Every source has been read by the time that the profile is built.
    dbt.ref("landmark__input_profile")
    return run(
        dbt,
        session,
        guards.discard_copies,
        copies.SCHEMA,
        build=dbt.ref("landmark__build"),
        input_plan=dbt.ref("landmark__input_plan"),
        erased_ids=dbt.ref("landmark__erased_ids"),
    )
