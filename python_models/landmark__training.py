def model(dbt, session):
    from landmark.serving.training import train_tasks
    from landmark.warehouse import connect

    warehouse = connect(
        dbt,
        session,
        runs=dbt.ref("landmark__runs"),
        checks=dbt.ref("landmark__checks"),
        outcomes=dbt.ref("landmark__outcomes"),
        task_watermarks=dbt.ref("landmark__task_watermarks"),
        settings=dbt.ref("landmark__settings"),
        this_run=dbt.ref("landmark__this_run"),
        tasks=dbt.ref("landmark__tasks"),
        spine=dbt.ref("landmark__spine"),
        catalog=dbt.ref("landmark__feature_catalog"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
        label_versions=dbt.ref("landmark__label_versions"),
        treatments=dbt.ref("landmark__treatments"),
    )
    return train_tasks(warehouse)
