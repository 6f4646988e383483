def model(dbt, session):
    from landmark.campaigns import training
    from landmark.dbt_model import run

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        training.train_uplift_models,
        training.SCHEMA,
        build=dbt.ref("landmark__build"),
        campaigns=dbt.ref("landmark__campaigns"),
        tasks=dbt.ref("landmark__tasks"),
        outcomes=dbt.ref("landmark__campaign_outcomes"),
        catalog=dbt.ref("landmark__feature_catalog"),
        left_out=dbt.ref("landmark__left_out_inputs"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
    )
