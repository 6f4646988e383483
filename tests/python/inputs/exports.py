"""Simulated exports in the shapes of Shopify's and Stripe's, each with the facts behind it."""

import numpy as np
import pandas as pd

START, END = pd.Timestamp("2023-01-02"), pd.Timestamp("2024-01-15")


def days(count):
    return pd.Timedelta(days=count).round("s")


def shopify(path, seed=0):
    """Write orders.csv, a row for each line. Gives each order that has a customer, with its value and its refund."""
    random, orders, rows = np.random.default_rng(seed), [], []
    for number in range(300):
        rate = random.gamma(1.5, 1 / 40)
        for offset in random.uniform(0, (END - START).days, random.poisson(rate * 380)):
            orders.append(
                (f"buyer{number}@example.com" if random.random() > 0.08 else None, START + days(offset))
            )

    def local(time):
        return f"{time.tz_localize('UTC').tz_convert('America/New_York'):%Y-%m-%d %H:%M:%S %z}"

    facts = []
    for number, (email, time) in enumerate(sorted(orders, key=lambda order: order[1]), 1001):
        lines = [(random.integers(1, 4), random.integers(8)) for _ in range(random.integers(1, 4))]
        value = sum(quantity * (5 + 5 * item) for quantity, item in lines)
        refunded_at = time + days(random.uniform(0.1, 9))
        is_refunded = random.random() < 0.06 and refunded_at < END
        head = {
            "Financial Status": "refunded" if is_refunded else "paid",
            "Currency": "USD",
            "Total": f"{value + 4.9:.2f}",
            "Cancelled at": local(refunded_at) if is_refunded else None,
            "Refunded Amount": f"{(value + 4.9) * is_refunded:.2f}",
        }
        typed = email.title() if email and random.random() < 0.2 else email
        for position, (quantity, item) in enumerate(lines):
            line = {
                "Lineitem quantity": quantity,
                "Lineitem price": f"{5 + 5 * item:.2f}",
                "Lineitem sku": f"sku-{item}",
            }
            rows.append(
                {"Name": f"#{number}", "Email": typed, "Created at": local(time), **line}
                | ({} if position else head)
            )
        facts.append((email, time, value, refunded_at if is_refunded else pd.NaT))
    pd.DataFrame(rows).to_csv(path, index=False)
    return pd.DataFrame(facts, columns=["customer_id", "ordered_at", "value", "refunded_at"]).dropna(
        subset="customer_id"
    )


def stripe(subscriptions_path, payments_path, seed=0):
    """Write both files as they stand at END. Gives each customer's start, notice and departure."""
    random, subscriptions, payments, facts = np.random.default_rng(seed), [], [], []
    for number in range(900):
        customer, start = f"cus_{'aA'[number % 2]}{number // 2}", START + days(random.uniform(0, 375))
        leaves_at = start + days(30 * random.geometric(0.12))
        notice_at = leaves_at - days(random.uniform(0, 25))
        change_at = start + (notice_at - start) * random.uniform(0.1, 0.9)
        has_changed = random.random() < 0.35 and change_at < END
        spells = [(start, change_at.round("s"), change_at.round("s"))] * has_changed
        spells.append((spells[0][1] if spells else start, notice_at, leaves_at))
        for position, (started_at, canceled_at, ended_at) in enumerate(spells):
            subscriptions.append({
                "id": f"sub_{number}_{position}",
                "Customer ID": customer,
                "Plan": ["basic", "pro"][position],
                "Status": "canceled" if ended_at < END else "active",
                "Start Date (UTC)": started_at,
                "Canceled At (UTC)": canceled_at if canceled_at < END else None,
                "Cancel At (UTC)": ended_at if canceled_at < min(END, ended_at) else None,
                "Ended At (UTC)": ended_at if ended_at < END else None,
            })  # fmt: skip
        for paid_at in pd.date_range(start, min(END, leaves_at), freq="30D", inclusive="left"):
            status = "Failed" if random.random() < 0.05 else "Paid"
            payments.append((f"ch_{len(payments)}", customer, paid_at, "19.00", "usd", status))
        facts.append((customer, start, notice_at, leaves_at))
    pd.DataFrame(subscriptions).to_csv(subscriptions_path, index=False)
    columns = ["id", "Customer ID", "Created date (UTC)", "Amount", "Currency", "Status"]
    pd.DataFrame(payments, columns=columns).to_csv(payments_path, index=False)
    return pd.DataFrame(facts, columns=["customer_id", "started_at", "notice_at", "leaves_at"])
