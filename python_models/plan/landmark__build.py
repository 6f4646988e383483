def model(dbt, session):
    from functools import partial

    from landmark import build
    from landmark.dbt_model import run
    from landmark.state.opening import open_run

    dbt.config(materialized="table")
    dbt.ref("landmark__steps")
    work = partial(
        open_run, tables=dbt.landmark["state"], work=dbt.landmark["work"], is_trial=dbt.landmark["is_trial"]
    )
    return run(dbt, session, work, build.SCHEMA, is_plan=True, settings=dbt.ref("landmark__settings"))
