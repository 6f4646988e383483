def model(dbt, session):
    from landmark import planning
    from landmark.dbt_model import run

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        planning.plan_inputs,
        planning.SCHEMA,
        is_plan=True,
        state=["erasures"],
        build=dbt.ref("landmark__build"),
    )
