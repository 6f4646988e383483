def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.hindsight import search

    dbt.config(materialized="table")
    # The typed rows are read only once the verdict on the inputs has let the build go on.
    dbt.ref("landmark__input_summary")
    return run(
        dbt,
        session,
        search.hindsight_rows,
        search.SCHEMA,
        build=dbt.ref("landmark__build"),
        input_plan=dbt.ref("landmark__input_plan"),
        events=dbt.ref("landmark__typed_events"),
        attributes=dbt.ref("landmark__typed_attributes"),
        episodes=dbt.ref("landmark__typed_episodes"),
    )
