"""Seeded random inputs that are full of ties, late arrivals, corrections and visitors who sign in."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2024-01-01")


def random_inputs(seed, count=1500):
    random = np.random.default_rng(seed)

    def hours(choices, size=count):
        return pd.to_timedelta(random.choice(choices, size), unit="h")

    def some(prefix, kinds, missing, size=count):
        values = pd.Series([f"{prefix}{n}" for n in random.integers(kinds, size=size)], dtype=object)
        return values.where(random.random(size) >= missing, None)

    # Most events fall on or next to midnight, where the snapshots and the ends of windows are.
    events = pd.DataFrame(
        {"event_time": START + hours(range(0, 115 * 24, 24)) + hours([0, 0, 0, 0.25, 0.5, 1, 12, 23.75])}
    )
    events["available_at"] = events.event_time + hours([0, 0, 0, 0, 0, 0.25, 24, 168, 240])
    events["event_type"] = random.choice(["purchase", "view", "return"], count, p=[0.4, 0.5, 0.1])
    events["customer_id"] = some("c", 5, 0.3)
    events["visitor_id"] = some("v", 4, 0).where(events.customer_id.isna(), None)
    events["event_id"] = pd.Series([f"e{n}" for n in range(count)], dtype=object).where(
        random.random(count) < 0.6, None
    )
    events["order_id"], events["item_id"] = some("o", 60, 0.2), some("i", 6, 0)
    events["category"], events["channel"] = some("k", 2, 0.1), random.choice(["web", "it's", "shop"], count)
    events["value"] = np.where(random.random(count) < 0.1, np.nan, random.integers(0, 9999, count) / 100)
    events["margin"], events["quantity"] = (
        random.integers(-500, 500, count) / 100,
        random.integers(1, 4, count),
    )
    events["value"] = events.value.astype("Float64")

    fixes = (
        events.dropna(subset="event_id").sample(300, replace=True, random_state=seed).reset_index(drop=True)
    )
    fixes["available_at"] += hours([24, 48, 168, 500], 300)
    fixes["event_time"] += hours([0, 0, -24, 0.25, 24], 300)
    fixes["value"] = random.integers(0, 9999, 300) / 100
    fixes["customer_id"] = fixes.customer_id.where(random.random(300) < 0.9, "c0")
    fixes["visitor_id"] = fixes.visitor_id.where(fixes.customer_id.isna(), None)
    events = pd.concat([events, fixes.drop_duplicates(["event_id", "available_at"])], ignore_index=True)

    identities = pd.DataFrame(
        {"visitor_id": ["v0", "v1", "v1", "v2"], "customer_id": ["c0", "c1", "c2", "c0"]}
    )
    identities["linked_at"] = START + pd.to_timedelta([14, 21, 49, 70], unit="D")
    identities["available_at"] = identities.linked_at + hours([0, 24, 168], 4)
    return events, identities
