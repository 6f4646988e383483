"""The SQL that puts model inputs beside spine rows. Training, scoring and replay all read through it."""

from collections.abc import Iterable

from landmark.engines.warehouse import Warehouse


class Inputs:
    """The feature catalog of a warehouse that has `catalog`, `features` and `episode_features`."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._quote = warehouse.quote
        rows = warehouse.rows("select * from {catalog} order by feature")
        self.catalog = {row["feature"]: row for row in rows}
        # A declared feature can keep its name and change its meaning, which no older model could follow.
        self.signatures = {
            row["feature"]: [row["data_type"], row["definition"] if row["is_declared"] else None]
            for row in rows
        }

    def select(self, rows_sql: str, names: Iterable[str]) -> str:
        """The columns of `rows_sql`, which include the key, followed by the named inputs."""
        columns = ", ".join(["decisions.*", *(self._column(name) for name in names)])
        return f"""
            select {columns}
            from ({rows_sql}) as decisions
            left join {{features}} as features
                on decisions.customer_id = features.customer_id and decisions.as_of = features.as_of
            left join {{episode_features}} as episode_features
                on decisions.task = episode_features.task
                and decisions.customer_id = episode_features.customer_id
                and decisions.episode_id = episode_features.episode_id
                and decisions.as_of = episode_features.as_of
        """

    def _column(self, name: str) -> str:
        relation = self.catalog[name]["relation"].removeprefix("landmark__")
        data_type = "float" if self.catalog[name]["data_type"] == "number" else "string"
        return f"cast({relation}.{self._quote(name)} as {data_type}) as {self._quote(name)}"
