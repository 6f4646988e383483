def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.report import page

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        page.write,
        page.SCHEMA,
        build=dbt.ref("landmark__build"),
        this_run=dbt.ref("landmark__this_run"),
        alerts=dbt.ref("landmark__alerts"),
        deliveries=dbt.ref("landmark__deliveries"),
        tasks=dbt.ref("landmark__tasks"),
        task_status=dbt.ref("landmark__task_status"),
        models=dbt.ref("landmark__models"),
        new_scores=dbt.ref("landmark__new_scores"),
        metrics=dbt.ref("landmark__metrics"),
        lift=dbt.ref("landmark__lift"),
        reliability=dbt.ref("landmark__reliability"),
        studies=dbt.ref("landmark__studies"),
        splits=dbt.ref("landmark__splits"),
        tiers=dbt.ref("landmark__tiers"),
        importance=dbt.ref("landmark__importance"),
        audit=dbt.ref("landmark__audit"),
        drift=dbt.ref("landmark__drift"),
        score_outcomes=dbt.ref("landmark__score_outcomes"),
        segments=dbt.ref("landmark__segments"),
        coverage=dbt.ref("landmark__coverage"),
        past_assignments=dbt.ref("landmark__past_assignments"),
        new_assignments=dbt.ref("landmark__new_assignments"),
        label_windows=dbt.ref("landmark__label_windows"),
        qini=dbt.ref("landmark__qini"),
        campaign_results=dbt.ref("landmark__campaign_results"),
        uplift_models=dbt.ref("landmark__uplift_models"),
    )
