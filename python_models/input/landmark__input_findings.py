def model(dbt, session):
    from landmark import guards
    from landmark.dbt_model import run

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        guards.inspect_inputs,
        guards.FINDINGS,
        build=dbt.ref("landmark__build"),
        input_plan=dbt.ref("landmark__input_plan"),
        profile=dbt.ref("landmark__input_profile"),
        doubled_days=dbt.ref("landmark__doubled_days"),
        events=dbt.ref("landmark__typed_events"),
        episodes=dbt.ref("landmark__typed_episodes"),
        identities=dbt.ref("landmark__typed_identities"),
    )
