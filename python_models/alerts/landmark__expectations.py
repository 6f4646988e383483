def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.monitoring import suites

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        suites.run,
        suites.SCHEMA,
        build=dbt.ref("landmark__build"),
        tasks=dbt.ref("landmark__tasks"),
        spine=dbt.ref("landmark__spine"),
        features=dbt.ref("landmark__features"),
        events=dbt.ref("landmark__input_events"),
        attributes=dbt.ref("landmark__input_attributes"),
        episodes=dbt.ref("landmark__input_episodes"),
        scores=dbt.ref("landmark__new_scores"),
    )
