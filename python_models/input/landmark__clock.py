def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.state import arrivals

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        arrivals.set_clock,
        arrivals.CLOCK,
        state=["runs"],
        build=dbt.ref("landmark__build"),
        input_plan=dbt.ref("landmark__input_plan"),
        profile=dbt.ref("landmark__input_profile"),
    )
