def model(dbt, session):
    from landmark.campaigns.scoring import score_uplift
    from landmark.warehouse import connect

    refs = {}
    refs["campaigns"] = dbt.ref("landmark__campaigns")
    refs["models"] = dbt.ref("landmark__uplift_models")
    refs["candidates"] = dbt.ref("landmark__campaign_candidates")
    refs["catalog"] = dbt.ref("landmark__feature_catalog")
    refs["features"] = dbt.ref("landmark__features")
    refs["episode_features"] = dbt.ref("landmark__episode_features")
    return score_uplift(connect(dbt, session, **refs))
