def model(dbt, session):
    from landmark.campaigns.training import train_uplift_models
    from landmark.warehouse import connect

    refs = {}
    refs["settings"] = dbt.ref("landmark__settings")
    refs["campaigns"] = dbt.ref("landmark__campaigns")
    refs["tasks"] = dbt.ref("landmark__tasks")
    refs["outcomes"] = dbt.ref("landmark__campaign_outcomes")
    refs["catalog"] = dbt.ref("landmark__feature_catalog")
    refs["features"] = dbt.ref("landmark__features")
    refs["episode_features"] = dbt.ref("landmark__episode_features")
    return train_uplift_models(connect(dbt, session, **refs))
