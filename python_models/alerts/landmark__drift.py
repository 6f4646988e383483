def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.monitoring import drift

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        drift.measure,
        drift.SCHEMA,
        build=dbt.ref("landmark__build"),
        tasks=dbt.ref("landmark__tasks"),
        spine=dbt.ref("landmark__spine"),
        feed_days=dbt.ref("landmark__feed_days"),
        task_status=dbt.ref("landmark__task_status"),
        models=dbt.ref("landmark__models"),
        catalog=dbt.ref("landmark__feature_catalog"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
    )
