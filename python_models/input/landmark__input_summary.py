def model(dbt, session):
    from landmark import guards
    from landmark.dbt_model import run
    from landmark.plan.profile import SUMMARY_SCHEMA

    dbt.config(materialized="table")
    # What was left out is built first, so that it can be looked at when the verdict stops the build.
    dbt.ref("landmark__exclusions")
    dbt.ref("landmark__excluded_rows")
    dbt.ref("landmark__discarded_copies")
    return run(
        dbt,
        session,
        guards.judge,
        SUMMARY_SCHEMA,
        build=dbt.ref("landmark__build"),
        input_plan=dbt.ref("landmark__input_plan"),
        profile=dbt.ref("landmark__input_profile"),
        findings=dbt.ref("landmark__input_findings"),
        episodes=dbt.ref("landmark__typed_episodes"),
    )
