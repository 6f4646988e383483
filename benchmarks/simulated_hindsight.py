"""Simulated businesses whose tables hold honest columns beside ones that were computed on the day of extraction."""

from dataclasses import dataclass, field

import duckdb
import numpy as np
import pandas as pd

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.hindsight.samples import Samples
from landmark.learning.hindsight import examine

START = pd.Timestamp("2022-01-03")
DAYS = 900


@dataclass
class Business:
    """`rows` are episodes if they have `ended_at`, and else customers, whose other columns are attributes."""

    rows: pd.DataFrame
    events: pd.DataFrame
    honest: dict = field(default_factory=dict)
    leaks: dict = field(default_factory=dict)

    @property
    def columns(self):
        return pd.DataFrame({name: np.asarray(each) for name, each in (self.honest | self.leaks).items()})

    def warehouse(self):
        """With the typed rows that a build would read."""
        session = duckdb.connect(config={"threads": 1})
        session.register("anchors", self.rows.reset_index(drop=True).join(self.columns))
        session.register("happened", self.events)
        usable = "cast(null as string) as exclusion_reason"
        is_episodes = "ended_at" in self.rows
        relations = {
            "events": f"select *, {usable} from happened",
            "episodes": f"""
                select *, known_at as available_at, 'plan' as episode_type, {usable}
                from anchors {"" if is_episodes else "limit 0"}""",
            "attributes": " union all ".join(
                f"""(select customer_id, '{name}' as attribute, cast("{name}" as string) as value, known_at as valid_from,
                    known_at as available_at, {usable} from anchors {"limit 0" if is_episodes else ""})"""
                for name in self.columns
            ),
        }
        warehouse = DuckDBWarehouse(session)
        for name, query in relations.items():
            warehouse.keep(name, query)
        return warehouse

    def tables(self):
        samples = Samples(self.warehouse(), [])
        if "ended_at" in self.rows:
            return list(samples.of_episodes("plan", list(self.columns)))
        return list(samples.of_attributes(lambda name: True))

    def caught(self):
        """The evidence against each column that has any."""
        return {name: evidence for table in self.tables() for name, evidence in examine(table).items()}


def moments(days):
    return START + pd.to_timedelta(np.round(np.asarray(days, float) * 86400), unit="s")


def dates(days):
    return pd.Series(moments(days)).dt.strftime("%Y-%m-%d").to_numpy(object, na_value=None)


def _starts(random, size, is_growing):
    return DAYS * random.random(size) ** (0.5 if is_growing else 1)


def _events(owners, days, event_type, value=np.nan):
    return pd.DataFrame(
        {
            "customer_id": owners.astype(str),
            "event_type": event_type,
            "event_time": moments(days),
            "value": value,
        }
    )


def _scattered(random, starts, ends, daily_rate):
    """The owner and the day of events that come by chance."""
    owners = np.repeat(np.arange(len(starts)), random.poisson(daily_rate * (ends - starts)))
    return owners, random.uniform(starts[owners], ends[owners])


def _last(owners, days, otherwise):
    last = np.array(otherwise, float)
    np.fmax.at(last, owners, days)
    return last


def _blurred(random, values, spread):
    return values * random.lognormal(0, spread, len(values))


def subscriptions(seed, size=2000, is_by_chance=True):
    """By chance, a tenth end each month. Otherwise honest fields decide who ends, and change over the years.

    Every fifth business took all of its subscribers on in one month.
    """
    random = np.random.default_rng(seed)
    start = random.uniform(DAYS - 400, DAYS - 370, size) if seed % 5 == 4 else _starts(random, size, seed % 2)
    era = (start - start.min()) / np.ptp(start) - 0.5
    drift = random.uniform(-4, 4, 3)
    price = random.choice([10, 20, 50], size) * np.where(era > 0.1, 1.2, 1)
    score = random.normal(size=size) + drift[0] * era
    is_annual = random.random(size) < 1 / (1 + np.exp(-drift[1] * era))
    channel = np.where(
        random.random(size) < 0.5 * (era > 0.25), "podcast", random.choice(["ads", "search"], size)
    )
    term = (
        30.0
        * np.array([1, 6, 12, 24])[np.digitize(random.normal(size=size) + drift[2] * era / 2, [-1, 0, 1])]
    )

    life = random.exponential(285, size)
    if not is_by_chance:
        risk = np.exp(
            random.uniform(0, 1.5) * score - random.uniform(0, 3) * (is_annual - 0.5) + (channel == "podcast")
        )
        life = 285 * (random.exponential(1, size) / risk) ** random.uniform(0.7, 1.4)
        if seed % 3 == 0:
            life = np.minimum(4 * life, term)
        if seed % 4 == 1:
            # A price rise in the last two months drives away two in five of those who pay monthly.
            leaves = random.uniform(DAYS - 60, DAYS, size) - start
            life = np.where(
                ~is_annual & (leaves > 0) & (random.random(size) < 0.4), np.minimum(life, leaves), life
            )
    is_lifetime = (random.random(size) < 0.2 + 0.3 * era) & (not is_by_chance and seed % 7 < 2)
    life[is_lifetime] = np.inf
    is_ended = start + life < DAYS
    stop = np.minimum(start + life, DAYS)

    bills = np.ceil((stop - start) / 30).astype(int)
    payers = np.repeat(np.arange(size), bills)
    paid_at = start[payers] + 30 * (np.arange(len(payers)) - np.repeat(bills.cumsum() - bills, bills))
    keenness = random.gamma(2, 0.02, size)
    users, seen_at = _scattered(random, start, stop, keenness)
    last_login = _last(users, seen_at, start)

    def reason(share, share_of_open=0.0):
        is_filled = random.random(size) < np.where(is_ended, share, share_of_open)
        return np.where(is_filled, random.choice(["price", "moved", "unused"], size), None)

    rows = {"customer_id": np.arange(size).astype(str), "episode_id": "1", "known_at": moments(start)}
    return Business(
        pd.DataFrame(rows | {"ended_at": moments(np.where(is_ended, stop, np.nan))}),
        pd.concat([_events(payers, paid_at, "payment", price[payers]), _events(users, seen_at, "login")]),
        honest={
            "price": price,
            "risk_score": score,
            "inflated_score": score + random.uniform(-4, 4) * era,
            "billing": np.where(is_annual, "annual", "monthly"),
            "channel": channel,
            "is_lifetime": is_lifetime.astype(float),
            "term_days": term,
            "term_end_date": dates(start + term),
            "trial_end_date": dates(start + 14),
            "birth_date": dates(-random.uniform(7000, 25000, size)),
            "seats": np.ceil(_blurred(random, 200 * keenness, 0.2)),
            "serial_number": start.argsort().argsort(),
            "coupon": np.where((era < -0.2) & (random.random(size) < 0.5), "launch", None),
        },
        leaks={
            "total_paid": bills * price,
            "total_paid_with_tax": 1.2 * bills * price,
            "total_paid_blurred_50": _blurred(random, bills * price, 0.5),
            "total_paid_blurred_100": _blurred(random, bills * price, 1.0),
            "invoice_count": bills,
            "login_count": np.bincount(users, minlength=size),
            "last_login_date": dates(last_login),
            "days_since_login": np.floor(DAYS - last_login),
            "current_period_end": dates(start + 30 * bills),
            "status": np.where(is_ended, "cancelled", "active"),
            "cancellation_reason": reason(0.7),
            "cancellation_reason_30": reason(0.3),
            "cancellation_reason_10": reason(0.1),
            "cancellation_reason_also_open": reason(0.7, 0.05),
            "current_tier": np.where(
                is_ended & (random.random(size) < 0.5), "free", random.choice(["plus", "pro"], size)
            ),
            "has_card_on_file": (~is_ended & (random.random(size) < 0.6)).astype(float),
        },
    )


def shop(seed, size=2000):
    """Customers buy at rates of their own until they leave. Every third shop took all of them on in one quarter."""
    random = np.random.default_rng(seed)
    start = random.uniform(0, 90, size) if seed % 3 == 2 else _starts(random, size, seed % 3)
    era = (start - start.mean()) / np.ptp(start)
    quality = random.normal(size=size) + random.uniform(-3, 3) * era
    rate = np.exp(quality) / random.uniform(30, 120)
    basket = random.lognormal(3.5, 0.5, size)
    leaves = start + random.exponential(random.choice([400, 4000]), size)
    owners, days = _scattered(random, start, np.minimum(leaves, DAYS), rate)
    owners, days = np.append(np.arange(size), owners), np.append(start, days)
    value = np.round(_blurred(random, basket[owners], 0.5), 2)

    orders, spent, last = np.bincount(owners), np.bincount(owners, value), _last(owners, days, start)
    return Business(
        pd.DataFrame({"customer_id": np.arange(size).astype(str), "known_at": moments(start)}),
        _events(owners, days, "purchase", value),
        honest={
            "true_rate": rate,
            "lead_score": quality + random.normal(0, 0.7, size),
            "inflated_score": quality + random.uniform(-4, 4) * era,
            "segment": np.array(["home", "trade", "wholesale"])[np.digitize(quality, [0.3, 1.3])],
            "true_basket": basket,
            "first_order_value": value[:size],
            "region": random.choice(list("nesw"), size),
            "app_version": np.floor(start / 100),
            "birth_date": dates(-random.uniform(7000, 25000, size)),
            "card_expiry_date": dates(start + random.uniform(30, 1400, size)),
            "referrer": np.where(random.random(size) < 0.3 + 0.5 * era, "friend", None),
        },
        leaks={
            "orders_count": orders,
            "orders_count_with_till": orders + random.poisson(0.3 * orders),
            "total_spent": spent,
            "total_spent_blurred_20": _blurred(random, spent, 0.2),
            "total_spent_blurred_50": _blurred(random, spent, 0.5),
            "total_spent_blurred_100": _blurred(random, spent, 1.0),
            "average_order_value": spent / orders,
            "last_order_date": dates(last),
            "days_since_last_order": np.floor(DAYS - last),
            "status": np.where(DAYS - last < 90, "active", "lapsed"),
            "tier": np.array(["bronze", "silver", "gold"])[
                np.digitize(spent, np.quantile(spent, [0.5, 0.8]))
            ],
            "is_repeat_buyer": (orders > 1).astype(float),
        },
    )


def snapshot(business, day):
    """The shop's totals as a dbt snapshot that began on `day` first recorded them, which is honest."""
    known_at = business.rows["known_at"].clip(lower=moments([day])[0])
    events = business.events.assign(owner=business.events["customer_id"].astype(int))
    past = events[events["event_time"] <= known_at.to_numpy()[events["owner"]]].groupby("owner")
    honest = {
        "snapshot_orders_count": past.size(),
        "snapshot_total_spent": past["value"].sum(),
        "snapshot_average": past["value"].mean(),
        "snapshot_last_order_date": past["event_time"].max().dt.strftime("%Y-%m-%d"),
    }
    return Business(business.rows.assign(known_at=known_at), business.events, honest)


def without_events(business):
    """The subscriptions with no event but their start and one visit on the last day, and the three commonest leaks."""
    starts = business.rows[["customer_id"]].assign(
        event_type="start", event_time=business.rows["known_at"], value=0.0
    )
    leaks = {name: business.leaks[name] for name in ("total_paid", "last_login_date", "cancellation_reason")}
    return Business(business.rows, pd.concat([starts, _events(np.array([0]), [DAYS], "visit")]), leaks=leaks)


def dated_by_update(business):
    """Today's table, with each row dated by its last change."""
    last = business.events.groupby("customer_id")["event_time"].max()
    rows = business.rows.assign(known_at=business.rows["customer_id"].map(last))
    return Business(
        rows, business.events, leaks={"orders_count_by_updated_at": business.leaks["orders_count"]}
    )
