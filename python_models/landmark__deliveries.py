def model(dbt, session):
    from landmark.monitoring import deliveries
    from landmark.warehouse import connect

    settings = dbt.ref("landmark__settings")
    this_run = dbt.ref("landmark__this_run")
    alerts = dbt.ref("landmark__alerts")
    warehouse = connect(dbt, session, settings=settings, this_run=this_run, alerts=alerts)
    return warehouse.table(deliveries.send(warehouse), deliveries.SCHEMA)
