"""Postgres, through ADBC, which moves Arrow in and out by binary COPY."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
from adbc_driver_manager import AdbcStatusCode
from adbc_driver_postgresql import dbapi
from dbt.adapters.postgres import PostgresCredentials

from landmark.connections.connection import (
    INSTANT,
    MARK,
    Cause,
    Change,
    Connection,
    Field,
    GuardFailed,
    Table,
    conformed,
)
from landmark.engines.warehouse import TIME

_PLAIN = {
    "bool": pa.bool_(),
    "int2": pa.int16(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
}
_TIMES = {"date": pa.date32(), "timestamp": TIME, "timestamptz": INSTANT}

# A domain is followed down to the type that it stands on. The catalog needs no grant, so one on some columns is enough.
_COLUMNS = """
    with recursive columns as (
        select attnum, attname, atttypid as type_id, atttypmod as modifier
        from pg_attribute
        where attrelid = cast({table} as regclass) and attnum > 0 and not attisdropped
        union all
        select attnum, attname, typbasetype, typtypmod
        from columns inner join pg_type on type_id = pg_type.oid and typtype = 'd'
    )
    select cast(attname as text), cast(typname as text), format_type(type_id, modifier)
    from columns inner join pg_type on type_id = pg_type.oid and typtype != 'd'
    order by attnum
"""
_COMMENTS = """
    select cast(relname as text), obj_description(pg_class.oid, 'pg_class')
    from pg_class inner join pg_namespace on relnamespace = pg_namespace.oid
    where nspname = {schema}
"""
# A peer that vanishes without a word is given up after about two minutes, at either end.
_KEEPALIVES = {"keepalives_idle": 60, "keepalives_interval": 10, "keepalives_count": 6}
_SESSION = {
    "timezone": "UTC",
    "datestyle": "ISO",
    "standard_conforming_strings": "on",
    "lock_timeout": "10min",
    "idle_in_transaction_session_timeout": "10min",
    **{f"tcp_{name}": str(value) for name, value in _KEEPALIVES.items()},
}


class Postgres(Connection):
    credentials_type = PostgresCredentials
    errors = (dbapi.Error,)
    # Otherwise it expects a day for each load time, and sorts the table twice.
    fence = "offset 0"
    sql_types = {  # noqa: RUF012
        pa.string(): "text",
        pa.bool_(): "boolean",
        pa.int64(): "bigint",
        pa.float64(): "double precision",
        TIME: "timestamp",
    }

    def __init__(self, credentials: Any) -> None:
        super().__init__(credentials)
        own = "host port user password connect_timeout keepalives_idle sslmode sslcert sslkey sslrootcert"
        options = _KEEPALIVES | {name: value for name in own.split() if (value := getattr(credentials, name))}
        options |= {"dbname": credentials.database, "application_name": "landmark", "client_encoding": "UTF8"}
        # libpq escapes its options as most warehouses do their literals.
        words = " ".join(f"{name}={Connection.literal(self, str(value))}" for name, value in options.items())
        self._session = dbapi.connect(words, autocommit=True)
        self.stamp_zone = self.rows("select current_setting('timezone')", pa.schema({"zone": pa.string()}))[
            0
        ]["zone"]
        for name, value in (_SESSION | {"role": credentials.role or "none"}).items():
            self.execute(f"set {name} = {self.literal(value)}")

    @staticmethod
    def cause(error: Any) -> Cause:
        code = error.sqlstate or ""
        if code.startswith("28") or re.search("password|pg_hba.conf|role .* does not exist", str(error)):
            return "login"
        if code in ("42P01", "3F000"):
            return "missing"
        if code == "42501":
            return "grant"
        # An error with no code is the client's own.
        return "lost" if not code or code.startswith(("08", "57P")) else "other"

    def close(self) -> None:
        with suppress(dbapi.Error):
            self._session.close()

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def fields(self, table: Table) -> list[Field]:
        texts = pa.schema(dict.fromkeys(["name", "kind", "declared"], pa.string()))
        return [
            self._field(**row)
            for row in self.rows(_COLUMNS.format(table=self.literal(self.sql(table))), texts)
        ]

    def _field(self, name: str, kind: str, declared: str) -> Field:
        column = self.quote(name)
        if kind in _PLAIN:
            return Field(name, f"cast({column} as {kind})", _PLAIN[kind])
        if kind in _TIMES:  # Arrow has no infinity. As the end of something it means that there is none.
            return Field(name, f"case when isfinite({column}) then {column} end", _TIMES[kind])
        if kind not in ("numeric", "money"):
            return Field(name, self.as_text(column), pa.string())
        number = self.as_text(f"nullif(cast({column} as numeric), 'NaN')")
        sizes = [int(size) for size in re.findall(r"-?\d+", declared)]
        if sizes and 0 <= sizes[1] <= sizes[0] <= 38:
            return Field(name, number, pa.decimal128(*sizes))
        return Field(name, number, pa.string(), is_numeral=True)

    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        with self._session.cursor() as cursor:
            cursor.execute(sql)
            try:
                yield from (conformed(batch, schema) for batch in cursor.fetch_record_batch())
            except (
                OSError
            ) as error:  # Once rows have come, Arrow passes on an error's words and not its code.
                code = "XX000" if "ERROR: " in str(error) else None
                raise dbapi.OperationalError(
                    str(error), status_code=AdbcStatusCode.IO, sqlstate=code
                ) from None

    def row_hash(self, columns: Sequence[str]) -> str:
        """A record's hash is linear in its fields', so without the second a sum would miss values that swap rows."""
        return f"hashint8extended(hash_record_extended(row({', '.join(columns)}), 0), 0) % 4294967296"

    def comments(self, database: str, schema: str) -> dict[str, str | None]:
        texts = pa.schema(dict.fromkeys(["name", "comment"], pa.string()))
        return {
            row["name"]: row["comment"]
            for row in self.rows(_COMMENTS.format(schema=self.literal(schema)), texts)
        }

    def execute(self, statement: str) -> int:
        with self._session.cursor() as cursor:
            cursor.adbc_statement.set_sql_query(statement)
            return cursor.adbc_statement.execute_update()

    def create(self, table: Table, columns: str, rows: str | None = None) -> None:
        if table.name in self.comments(table.database, table.schema):
            return
        # `if not exists` would need the right to create a schema even where it does.
        if not self.execute(f"select from pg_namespace where nspname = {self.literal(table.schema)}"):
            self.execute(f"create schema {self.quote(table.schema)}")
        self.execute(f"create table {self.sql(table)} ({columns})")
        self.execute(f"comment on table {self.sql(table)} is {self.literal(MARK)}")
        if rows:
            self.execute(f"insert into {self.sql(table)} {rows}")

    def write(self, prepare: Callable[[], None], guard: tuple[Table, str], changes: Sequence[Change]) -> None:
        """Even new tables are part of the transaction. If this raises, closing the session rolls it back."""
        table, condition = guard
        self.execute("begin isolation level read committed")
        self.execute(f"select pg_advisory_xact_lock(hashtext({self.literal(self.sql(table))}))")
        prepare()
        if self.execute(f"delete from {self.sql(table)} where {condition}") != 1:
            raise GuardFailed
        for change in changes:
            if change.delete:  # After `truncate`, a reader with an older snapshot would see no rows.
                self.execute(f"delete from {self.sql(change.table)} where {change.delete}")
            with self._session.cursor() as cursor:
                rows = pa.RecordBatchReader.from_batches(change.schema, change.rows())
                cursor.adbc_ingest(change.table.name, rows, "append", db_schema_name=change.table.schema)
        self.execute("commit")
