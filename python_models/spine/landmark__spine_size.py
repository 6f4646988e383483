def model(dbt, session):
    from landmark import guards
    from landmark.dbt_model import run

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        guards.check_spine_size,
        guards.SPINE_SIZE,
        build=dbt.ref("landmark__build"),
        tasks=dbt.ref("landmark__tasks"),
        calendar=dbt.ref("landmark__calendar"),
        memberships=dbt.ref("landmark__memberships"),
        selected_events=dbt.ref("landmark__selected_events"),
        lines=dbt.ref("landmark__lines"),
        campaigns=dbt.ref("landmark__campaigns"),
        episodes=dbt.ref("landmark__input_episodes"),
    )
