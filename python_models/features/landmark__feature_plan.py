def model(dbt, session):
    from landmark import planning
    from landmark.dbt_model import run

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        planning.plan_features,
        planning.SCHEMA,
        is_plan=True,
        build=dbt.ref("landmark__build"),
        vocabulary=dbt.ref("landmark__vocabulary"),
        supplied_columns=dbt.ref("landmark__supplied_columns"),
    )
