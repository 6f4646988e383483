def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.publishing import publication

    dbt.config(materialized="table")
    # dbt builds this model only once the tests on all that it names have passed.
    public = {
        "task_status": dbt.ref("landmark__task_status"),
        "models": dbt.ref("landmark__models"),
        "model_checks": dbt.ref("landmark__model_checks"),
        "test_scores": dbt.ref("landmark__test_scores"),
        "metrics": dbt.ref("landmark__metrics"),
        "lift": dbt.ref("landmark__lift"),
        "reliability": dbt.ref("landmark__reliability"),
        "periods": dbt.ref("landmark__periods"),
        "importance": dbt.ref("landmark__importance"),
        "segments": dbt.ref("landmark__segments"),
        "coverage": dbt.ref("landmark__coverage"),
        "tiers": dbt.ref("landmark__tiers"),
        "splits": dbt.ref("landmark__splits"),
        "studies": dbt.ref("landmark__studies"),
        "alerts": dbt.ref("landmark__alerts"),
        "audit": dbt.ref("landmark__audit"),
        "drift": dbt.ref("landmark__drift"),
        "campaign_results": dbt.ref("landmark__campaign_results"),
        "qini": dbt.ref("landmark__qini"),
        "exclusions": dbt.ref("landmark__exclusions"),
        "feature_catalog": dbt.ref("landmark__feature_catalog"),
        "spine": dbt.ref("landmark__spine"),
        "features": dbt.ref("landmark__features"),
        "episode_features": dbt.ref("landmark__episode_features"),
        "labels": dbt.ref("landmark__labels"),
        "label_versions": dbt.ref("landmark__label_versions"),
        "snapshots": dbt.ref("landmark__snapshots"),
    }
    return run(
        dbt,
        session,
        lambda warehouse: publication.publish(
            warehouse, dbt.landmark["state"], dbt.landmark["work"], list(public), dbt.landmark["steps"]
        ),
        publication.SCHEMA,
        build=dbt.ref("landmark__build"),
        this_run=dbt.ref("landmark__this_run"),
        tasks=dbt.ref("landmark__tasks"),
        refusals=dbt.ref("landmark__refusals"),
        steps=dbt.ref("landmark__steps"),
        typed_identities=dbt.ref("landmark__typed_identities"),
        typed_events=dbt.ref("landmark__typed_events"),
        gate=dbt.ref("landmark__gate"),
        training=dbt.ref("landmark__training"),
        new_scores=dbt.ref("landmark__new_scores"),
        new_customers=dbt.ref("landmark__new_customers"),
        report=dbt.ref("landmark__report"),
        unlogged_scores=dbt.ref("landmark__unlogged_scores"),
        new_assignments=dbt.ref("landmark__new_assignments"),
        new_audiences=dbt.ref("landmark__new_audiences"),
        input_counts=dbt.ref("landmark__input_counts"),
        erased_ids=dbt.ref("landmark__erased_ids"),
        **public,
    )
