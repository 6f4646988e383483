def model(dbt, session):
    from landmark.monitoring import suites
    from landmark.warehouse import connect

    settings = dbt.ref("landmark__settings")
    tasks = dbt.ref("landmark__tasks")
    spine = dbt.ref("landmark__spine")
    features = dbt.ref("landmark__features")
    events = dbt.ref("landmark__input_events")
    attributes = dbt.ref("landmark__input_attributes")
    episodes = dbt.ref("landmark__input_episodes")
    scores = dbt.ref("landmark__new_scores")
    warehouse = connect(
        dbt,
        session,
        settings=settings,
        tasks=tasks,
        spine=spine,
        features=features,
        events=events,
        attributes=attributes,
        episodes=episodes,
        scores=scores,
    )
    return warehouse.table(suites.run(warehouse), suites.SCHEMA)
