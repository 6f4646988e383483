def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.monitoring import deliveries

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        deliveries.send,
        deliveries.SCHEMA,
        build=dbt.ref("landmark__build"),
        this_run=dbt.ref("landmark__this_run"),
        alerts=dbt.ref("landmark__alerts"),
    )
