"""A campaign in the report of real builds: on the night it is drawn, while it is pending, and once it is mature."""

import pandas as pd
import pytest
from report.browsing import text_of, visit
from selenium.webdriver.common.by import By
from serving import weekly_shop
from serving.weekly_shop import SETTINGS, Shop, monday

pytestmark = pytest.mark.nights


def test_a_campaign_is_reported_from_the_night_it_is_drawn(browser, warehouse, monkeypatch):
    monkeypatch.setattr(weekly_shop, "CUSTOMERS", pd.Series(range(600)).astype(str).to_numpy(str))
    shop = Shop()
    for week in range(10):
        shop.live(week)
    warehouse.settings = SETTINGS | {"campaigns": {"offer": {"task": "buys", "holdout": 0.4}}}

    def night(now):
        events = shop.events
        warehouse.write("events", events[events.available_at <= now]).build(now=str(now))
        assert visit(browser, warehouse.home / "report.html") == ([], 0)
        return text_of(browser, ".campaign")[0]

    drawn = night(monday(10))
    audience = warehouse.query("from landmark__audiences")
    treated = audience.customer_id[audience.arm == "treatment"]
    assert (
        f"On 11 Mar 2024 it drew {len(treated)} to contact, and {len(audience) - len(treated)} to hold out"
        in drawn
    )
    assert "Results to come" in drawn and "data for 18 Mar 2024" in drawn

    shop.live(10, contacted=treated)
    assert night(monday(10) + pd.Timedelta(days=4)) == drawn

    shop.live(11)
    mature = night(monday(11) + pd.Timedelta(days=1))
    effect = warehouse.query(
        "select effect from landmark__campaign_results where score_band = 'all'"
    ).effect.item()
    assert effect == pytest.approx(weekly_shop.CONTACT_EFFECT, abs=0.1)
    assert (
        "It worked" in mature
        and f"+{100 * effect:.1f} percentage points" in mature
        and "Its 2 rounds" in mature
    )
    assert "Qini curve" in mature and browser.find_elements(By.CSS_SELECTOR, ".campaign svg")
