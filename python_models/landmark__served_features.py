def model(dbt, session):
    from landmark.monitoring import served_features
    from landmark.warehouse import connect

    settings = dbt.ref("landmark__settings")
    clock = dbt.ref("landmark__clock")
    spine = dbt.ref("landmark__spine")
    task_status = dbt.ref("landmark__task_status")
    models = dbt.ref("landmark__models")
    catalog = dbt.ref("landmark__feature_catalog")
    features = dbt.ref("landmark__features")
    episode_features = dbt.ref("landmark__episode_features")
    warehouse = connect(
        dbt,
        session,
        settings=settings,
        clock=clock,
        spine=spine,
        task_status=task_status,
        models=models,
        catalog=catalog,
        features=features,
        episode_features=episode_features,
    )
    return warehouse.table(served_features.compare(warehouse), served_features.SCHEMA)
