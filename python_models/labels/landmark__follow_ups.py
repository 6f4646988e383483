def model(dbt, session):
    from landmark import follow_ups
    from landmark.dbt_model import run

    return run(
        dbt,
        session,
        follow_ups.follow,
        follow_ups.SCHEMA,
        build=dbt.ref("landmark__build"),
        tasks=dbt.ref("landmark__tasks"),
        spine=dbt.ref("landmark__spine"),
        windows=dbt.ref("landmark__label_windows"),
        outcomes=dbt.ref("landmark__outcomes"),
    )
