def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.scoring import predictions, serving_model

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        predictions.score_tasks,
        serving_model.SCHEMA,
        state=["score_log"],
        build=dbt.ref("landmark__build"),
        this_run=dbt.ref("landmark__this_run"),
        tasks=dbt.ref("landmark__tasks"),
        task_status=dbt.ref("landmark__task_status"),
        models=dbt.ref("landmark__models"),
        spine=dbt.ref("landmark__spine"),
        catalog=dbt.ref("landmark__feature_catalog"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
        label_versions=dbt.ref("landmark__label_versions"),
        treatments=dbt.ref("landmark__treatments"),
    )
