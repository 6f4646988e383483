"""One test's own schemas on a server, and a profiles.yml that names it."""

from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import yaml

from landmark.connections.connection import INSTANT, Change
from landmark.connections.profiles import Profiles
from landmark.plan.publish import Publish

DUCKDB = {"type": "duckdb", "path": "{{ env_var('LANDMARK_HOME') }}/prod.duckdb", "threads": 1}


class Remote:
    """The connection is called `warehouse`. Its inputs are in `shop`, and the results go to `predictions`."""

    def __init__(self, target, folder):
        self.target, self.kind, self.folder = target, target["type"], Path(folder)
        self.shop, self.predictions = (f"{name}_{uuid4().hex[:8]}" for name in ("shop", "predictions"))
        self.publish = {"connection": "warehouse", "schema": self.predictions}
        self.declared = Publish.read(self.publish, "landmark_publish")
        self.profiles = Profiles(str(folder), "landmark")
        self.use(target)
        self.execute(f"create schema {self.shop}")

    def use(self, target):
        """`admin` stays the server as it was given."""
        dev = DUCKDB | {"path": DUCKDB["path"].replace("prod", "dev")}
        outputs = {"prod": DUCKDB, "dev": dev, "warehouse": target, "admin": self.target}
        (self.folder / "profiles.yml").write_text(
            yaml.safe_dump({"landmark": {"target": "dev", "outputs": outputs}})
        )

    def connect(self):
        return self.profiles.connect("admin", "the test")

    def execute(self, *statements):
        with self.connect() as connection:
            for statement in statements:
                connection.execute(statement)

    def load(self, name, frame):
        """Put a frame of plain types in the shop's schema."""
        rows = pa.Table.from_pandas(frame, preserve_index=False)
        types = {"large_string": pa.string(), "timestamp[ns]": pa.timestamp("us")}
        rows = rows.cast(pa.schema({each.name: types.get(str(each.type), each.type) for each in rows.schema}))
        with self.connect() as connection:
            table, guard = (
                connection.locate(f"{self.shop}.{each}") for each in (name, f"guard_{uuid4().hex}")
            )

            def prepare():
                connection.create(table, ", ".join(map(connection.declare, rows.schema)))
                connection.create(guard, connection.declare(pa.field("one", pa.int64())), "select 1")

            connection.write(prepare, (guard, "true"), [Change(table, rows.schema, "true", rows.to_batches)])

    def read(self, name, schema=None):
        with self.connect() as connection:
            table = connection.locate(f"{schema or self.predictions}.{name}")
            fields = connection.fields(table)
            types = pa.schema({each.name.lower(): each.type for each in fields})
            sql = f"select {', '.join(each.sql for each in fields)} from {connection.sql(table)}"
            rows = pa.Table.from_batches(connection.batches(sql, types), types)
        # BigQuery holds a time in UTC as an instant, and Snowflake an integer as a decimal.
        plain = {INSTANT: pa.timestamp("us"), pa.decimal128(38, 0): pa.int64()}
        return rows.cast(
            pa.schema({each.name: plain.get(each.type, each.type) for each in types})
        ).to_pandas()

    def tables(self):
        with self.connect() as connection:
            table = connection.locate(f"{self.predictions}.any")
            return {name.lower() for name in connection.comments(table.database, table.schema)}
