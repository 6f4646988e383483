def model(dbt, session):
    from landmark.dbt_model import run
    from landmark.scoring import tier_ranks

    dbt.config(materialized="table")
    return run(
        dbt,
        session,
        tier_ranks.tier_ranks,
        tier_ranks.SCHEMA,
        build=dbt.ref("landmark__build"),
        models=dbt.ref("landmark__models"),
        tasks=dbt.ref("landmark__tasks"),
        predictions=dbt.ref("landmark__predictions"),
    )
