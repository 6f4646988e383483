def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.monitoring import served_features

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        served_features.compare,
        served_features.SCHEMA,
        state=["score_log", "erasures"],
        build=dbt.ref("landmark__build"),
        clock=dbt.ref("landmark__clock"),
        spine=dbt.ref("landmark__spine"),
        task_status=dbt.ref("landmark__task_status"),
        models=dbt.ref("landmark__models"),
        catalog=dbt.ref("landmark__feature_catalog"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
    )
