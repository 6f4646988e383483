def model(dbt, session):
    from landmark.monitoring import drift
    from landmark.warehouse import connect

    settings = dbt.ref("landmark__settings")
    tasks = dbt.ref("landmark__tasks")
    spine = dbt.ref("landmark__spine")
    feed_days = dbt.ref("landmark__feed_days")
    task_status = dbt.ref("landmark__task_status")
    models = dbt.ref("landmark__models")
    catalog = dbt.ref("landmark__feature_catalog")
    features = dbt.ref("landmark__features")
    episode_features = dbt.ref("landmark__episode_features")
    warehouse = connect(
        dbt,
        session,
        settings=settings,
        tasks=tasks,
        spine=spine,
        feed_days=feed_days,
        task_status=task_status,
        models=models,
        catalog=catalog,
        features=features,
        episode_features=episode_features,
    )
    return warehouse.table(drift.measure(warehouse), drift.SCHEMA)
