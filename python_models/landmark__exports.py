def model(dbt, session):
    from landmark.serving.exports import publish
    from landmark.warehouse import connect

    # dbt builds this model only once the tests on each of these have passed.
    public = {
        "scores": dbt.ref("landmark__scores"),
        "score_history": dbt.ref("landmark__score_history"),
        "task_status": dbt.ref("landmark__task_status"),
        "models": dbt.ref("landmark__models"),
        "model_checks": dbt.ref("landmark__model_checks"),
        "test_scores": dbt.ref("landmark__test_scores"),
        "metrics": dbt.ref("landmark__metrics"),
        "lift": dbt.ref("landmark__lift"),
        "reliability": dbt.ref("landmark__reliability"),
        "periods": dbt.ref("landmark__periods"),
        "importance": dbt.ref("landmark__importance"),
        "tiers": dbt.ref("landmark__tiers"),
        "splits": dbt.ref("landmark__splits"),
        "studies": dbt.ref("landmark__studies"),
        "alerts": dbt.ref("landmark__alerts"),
        "audit": dbt.ref("landmark__audit"),
        "drift": dbt.ref("landmark__drift"),
        "audiences": dbt.ref("landmark__audiences"),
        "campaign_results": dbt.ref("landmark__campaign_results"),
        "qini": dbt.ref("landmark__qini"),
        "runs": dbt.ref("landmark__runs"),
        "exclusions": dbt.ref("landmark__exclusions"),
        "feature_catalog": dbt.ref("landmark__feature_catalog"),
        "spine": dbt.ref("landmark__spine"),
        "features": dbt.ref("landmark__features"),
        "episode_features": dbt.ref("landmark__episode_features"),
        "labels": dbt.ref("landmark__labels"),
        "label_versions": dbt.ref("landmark__label_versions"),
        "snapshots": dbt.ref("landmark__snapshots"),
    }
    warehouse = connect(
        dbt,
        session,
        settings=dbt.ref("landmark__settings"),
        this_run=dbt.ref("landmark__this_run"),
        **public,
    )
    return publish(warehouse, list(public), list(dbt.landmark["state"]))
