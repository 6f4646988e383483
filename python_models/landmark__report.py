def model(dbt, session):
    from landmark.report import page
    from landmark.warehouse import connect

    settings = dbt.ref("landmark__settings")
    this_run = dbt.ref("landmark__this_run")
    alerts = dbt.ref("landmark__alerts")
    deliveries = dbt.ref("landmark__deliveries")
    tasks = dbt.ref("landmark__tasks")
    task_status = dbt.ref("landmark__task_status")
    models = dbt.ref("landmark__models")
    new_scores = dbt.ref("landmark__new_scores")
    metrics = dbt.ref("landmark__metrics")
    lift = dbt.ref("landmark__lift")
    reliability = dbt.ref("landmark__reliability")
    studies = dbt.ref("landmark__studies")
    splits = dbt.ref("landmark__splits")
    tiers = dbt.ref("landmark__tiers")
    importance = dbt.ref("landmark__importance")
    audit = dbt.ref("landmark__audit")
    drift = dbt.ref("landmark__drift")
    score_outcomes = dbt.ref("landmark__score_outcomes")
    campaign_results = dbt.ref("landmark__campaign_results")
    uplift_models = dbt.ref("landmark__uplift_models")
    warehouse = connect(
        dbt,
        session,
        settings=settings,
        this_run=this_run,
        alerts=alerts,
        deliveries=deliveries,
        tasks=tasks,
        task_status=task_status,
        models=models,
        new_scores=new_scores,
        metrics=metrics,
        lift=lift,
        reliability=reliability,
        studies=studies,
        splits=splits,
        tiers=tiers,
        importance=importance,
        audit=audit,
        drift=drift,
        score_outcomes=score_outcomes,
        campaign_results=campaign_results,
        uplift_models=uplift_models,
    )
    return warehouse.table([page.write(warehouse)], page.SCHEMA)
