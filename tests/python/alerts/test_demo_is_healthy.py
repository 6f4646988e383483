def test_the_demo_is_watched_and_raises_no_alert(demo):
    assert demo.query("select kind, subject, message from landmark__alerts").to_numpy().tolist() == []
    assert demo.query("select distinct suite from landmark__expectations").size == 3
    watched = demo.query("select distinct task from landmark__drift where status = 'stable'")
    assert watched.size == demo.query("select task from landmark__tasks").size
