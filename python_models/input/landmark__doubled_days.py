def model(dbt, session):
    from landmark import guards
    from landmark.dbt_model import run
    from landmark.plan.inspections import doubles

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        guards.find_doubled_days,
        doubles.SCHEMA,
        build=dbt.ref("landmark__build"),
        input_plan=dbt.ref("landmark__input_plan"),
        events=dbt.ref("landmark__stored_events"),
    )
