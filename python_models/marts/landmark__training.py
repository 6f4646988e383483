def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.state.tables import REGISTRY_ENTRY
    from landmark.training.run import train_tasks

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        train_tasks,
        REGISTRY_ENTRY,
        state=["registry"],
        build=dbt.ref("landmark__build"),
        this_run=dbt.ref("landmark__this_run"),
        checks=dbt.ref("landmark__checks"),
        hindsight=dbt.ref("landmark__hindsight"),
        input_changes=dbt.ref("landmark__input_changes"),
        tasks=dbt.ref("landmark__tasks"),
        spine=dbt.ref("landmark__spine"),
        catalog=dbt.ref("landmark__feature_catalog"),
        features=dbt.ref("landmark__features"),
        episode_features=dbt.ref("landmark__episode_features"),
        label_versions=dbt.ref("landmark__label_versions"),
        outcomes=dbt.ref("landmark__outcomes"),
        missed_candidates=dbt.ref("landmark__missed_candidates"),
        task_watermarks=dbt.ref("landmark__task_watermarks"),
        treatments=dbt.ref("landmark__treatments"),
    )
