"""Finds what each row of an orders file is worth."""

import re
from dataclasses import dataclass, replace

from landmark.plan.sources.columns import Column
from landmark.starting import names
from landmark.starting.look import Look

_NEARLY_ALL, _FEWEST_ORDERS = 0.95, 5


@dataclass(frozen=True)
class Amount:
    """`columns` are what it is made of, the money first. With no `sql` it is that column as it stands.

    Rows that agree in `counted_by` must count once, for the amounts to add up.
    """

    columns: list[Column]
    note: str
    sql: str | None = None
    counted_by: tuple[Column, ...] = ()

    @property
    def mapped(self) -> str | dict[str, str]:
        return {"sql": self.sql} if self.sql else self.columns[0].name


def find_amount(
    look: Look, order: Column | None, item: Column | None, quantity: Column | None
) -> Amount | None:
    """A row's own amount, or its price times its quantity, or else its part of the order's total."""
    if look.is_given("value"):
        chosen = look.chosen("value")
        return Amount([chosen], "The amount is as you gave it.") if chosen else None
    amounts, price = look.numbers(names.AMOUNT), next(iter(look.numbers(names.PRICE)), None)
    of_orders = [each for each in amounts if order and _is_of_the_order(look, each, order)]
    if own := [each for each in amounts if each not in of_orders]:
        found = Amount(own[:1], f"{own[0].name} is what each row is worth.")
    elif price and quantity:
        note = f"{price.name} is the price of one, so each row is worth {quantity.name} times that."
        found = Amount([price, quantity], note, f"{look.sql(quantity)} * {look.sql(price)}")
    elif price:
        found = Amount([price], f"{price.name} is what each row is worth.")
    elif order and of_orders:
        found = _once_an_order(look, of_orders[0], order, item)
    else:
        return None
    if re.search("cents|pence", found.columns[0].key):
        sql = f"{found.sql or look.sql(found.columns[0])} / 100"
        return replace(found, note=f"{found.note} It is divided by 100.", sql=sql)
    return found


def _is_of_the_order(look: Look, amount: Column, order: Column) -> bool:
    """Whether the lines of an order agree on it, as they would not on what each is worth."""
    orders = look.sample.drop_duplicates().groupby(order.name)[amount.name]
    distinct = orders.nunique()[orders.size() > 1]
    return (
        len(distinct) >= _FEWEST_ORDERS
        and (distinct == 1).mean() >= _NEARLY_ALL
        and look.sample[amount.name].nunique() > 3
    )


def _once_an_order(look: Look, total: Column, order: Column, item: Column | None) -> Amount:
    if look.filled[total] < _NEARLY_ALL * look.filled[order]:
        return Amount([total], f"{total.name} is the whole order's, and stands on its first line.")
    if not item:
        return Amount(
            [total],
            f"{total.name} is the whole order's, and stands on each of its rows.",
            None,
            (order, total),
        )
    amount, key = look.sql(total), look.sql(order)
    items = f"count(distinct {look.as_text(item)}) over (partition by {key}, {amount})"
    return Amount(
        [total],
        f"{total.name} is the whole order's and stands on each line, so its products share it equally.",
        f"case when {key} is null then {amount} else {amount} / {items} end",
        (order, total, item),
    )
