def model(dbt, session):
    from landmark.campaigns import scoring
    from landmark.dbt_model import run

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        scoring.score_uplift,
        scoring.SCHEMA,
        build=dbt.ref("landmark__build"),
        campaigns=dbt.ref("landmark__campaigns"),
        models=dbt.ref("landmark__uplift_models"),
        candidates=dbt.ref("landmark__campaign_candidates"),
        catalog=dbt.ref("landmark__feature_catalog"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
    )
