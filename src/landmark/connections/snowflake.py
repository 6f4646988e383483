"""Snowflake, through its own connector. Rows come as Arrow, and go as Parquet files in a temporary stage."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import pyarrow as pa
from dbt.adapters.snowflake import SnowflakeCredentials
from snowflake import connector
from snowflake.connector.constants import FIELD_ID_TO_NAME
from snowflake.connector.vendored.requests import RequestException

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
    "BOOLEAN": pa.bool_(),
    "REAL": pa.float64(),
    "TEXT": pa.string(),
    "DATE": pa.date32(),
    "TIMESTAMP_NTZ": TIME,
    "TIMESTAMP_LTZ": INSTANT,
    "TIMESTAMP_TZ": INSTANT,
}
_SESSION = {
    "CLIENT_TELEMETRY_ENABLED": False,
    "TIMEZONE": "UTC",
    "DATE_OUTPUT_FORMAT": "YYYY-MM-DD",
    "DATE_INPUT_FORMAT": "AUTO",
    "TIMESTAMP_INPUT_FORMAT": "AUTO",
    "LOCK_TIMEOUT": 600,
}
_LOST = (
    *(connector.OperationalError, connector.InterfaceError, RequestException),
    *(connector.errors.BadGatewayError, connector.errors.ServiceUnavailableError),
)
_LOAD = "file_format = (type = parquet use_logical_type = true) match_by_column_name = case_insensitive"


class Snowflake(Connection):
    credentials_type = SnowflakeCredentials
    errors = (connector.Error, RequestException)
    sql_types = {  # noqa: RUF012
        pa.string(): "varchar",
        pa.bool_(): "boolean",
        pa.int64(): "bigint",
        pa.float64(): "double",
        TIME: "timestamp_ntz",
    }

    def __init__(self, credentials: Any) -> None:
        super().__init__(credentials)
        own = "account database warehouse role client_session_keep_alive platform_detection_timeout_seconds"
        tags = {
            "QUERY_TAG": credentials.query_tag,
            "S3_STAGE_VPCE_DNS_NAME": credentials.s3_stage_vpce_dns_name,
        }
        self._session: Any = connector.connect(
            **{name: getattr(credentials, name) for name in own.split()},
            **credentials.auth_args(),
            disable_ocsp_checks=bool(credentials.insecure_mode),
            autocommit=True,
            session_parameters=_SESSION | {name: value for name, value in tags.items() if value},
            # Otherwise a decimal arrives as a float.
            arrow_number_to_decimal=True,
            log_imported_packages_in_telemetry=False,
            login_timeout=credentials.connect_timeout or 60,
            # Otherwise it tries a dead line for ever. This also limits one statement.
            network_timeout=3600,
            ocsp_root_certs_dict_lock_timeout=10,
        )
        self._session.telemetry_enabled = False

    @staticmethod
    def cause(error: Any) -> Cause:
        if isinstance(error, _LOST):
            return "lost"
        # Snowflake says the same of a table that is missing and of one that the role may not see.
        causes: dict[str, Cause] = {
            "08001": "login",
            "28000": "login",
            "42S02": "missing",
            "02000": "missing",
            "42501": "grant",
        }
        return causes.get(error.sqlstate, "other")

    def close(self) -> None:
        with suppress(*self.errors):
            self._session.close(retry=False)

    def stored_name(self, name: str) -> str:
        return name.upper() if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", name) else name

    def fields(self, table: Table) -> list[Field]:
        return list(map(self._field, self._session.cursor().describe(f"select * from {self.sql(table)}")))

    def _field(self, described: Any) -> Field:
        name, kind = described.name, FIELD_ID_TO_NAME[described.type_code]
        if kind == "FIXED":
            is_small = not described.scale and described.precision <= 18
            return Field(
                name,
                self.quote(name),
                pa.int64() if is_small else pa.decimal128(described.precision, described.scale),
            )
        if kind in _PLAIN:
            return Field(name, self.quote(name), _PLAIN[kind])
        return Field(name, self.as_text(self.quote(name)), pa.string(), is_numeral=kind == "DECFLOAT")

    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        with self._session.cursor() as cursor:
            cursor.execute(sql)
            row_count = 0
            # The width of a number differs from one part of a result to the next.
            for part in cursor.fetch_arrow_batches(force_microsecond_precision=True):
                row_count += part.num_rows
                yield from (conformed(batch, schema) for batch in part.to_batches())
            # The connector checks this for rows, but not for Arrow.
            if row_count != cursor.rowcount:
                raise connector.OperationalError(f"{row_count:,} of {cursor.rowcount:,} rows arrived.")

    def row_hash(self, columns: Sequence[str]) -> str:
        return f"cast(mod(hash({', '.join(columns)}), 4294967296) as bigint)"

    def comments(self, database: str, schema: str) -> dict[str, str | None]:
        tables = f"{self.quote(database)}.information_schema.tables"
        sql = f"select table_name, comment from {tables} where table_schema = {self.literal(schema)}"
        return dict(self._session.cursor().execute(sql).fetchall())

    def execute(self, statement: str) -> int:
        return self._session.cursor().execute(statement).rowcount or 0

    def create(self, table: Table, columns: str, rows: str | None = None) -> None:
        schemata = f"{self.quote(table.database)}.information_schema.schemata"
        if not self.execute(f"select 1 from {schemata} where schema_name = {self.literal(table.schema)}"):
            self.execute(
                f"create schema if not exists {self.quote(table.database)}.{self.quote(table.schema)}"
            )
        filled = f" as {rows}" if rows else ""
        self.execute(
            f"create table if not exists {self.sql(table)} ({columns}) comment = {self.literal(MARK)}{filled}"
        )

    def write(self, prepare: Callable[[], None], guard: tuple[Table, str], changes: Sequence[Change]) -> None:
        """Any DDL would commit the transaction, so all of it comes first."""
        table, condition = guard
        prepare()
        self.execute(f"use schema {self.quote(table.database)}.{self.quote(table.schema)}")
        self.execute("create or replace temporary stage landmark_stage")
        staged = [self._stage(change) for change in changes]
        self.execute("begin")
        try:
            if self.execute(f"delete from {self.sql(table)} where {condition}") != 1:
                raise GuardFailed
            for change, (file, row_count) in zip(changes, staged, strict=True):
                if change.delete:
                    self.execute(f"delete from {self.sql(change.table)} where {change.delete}")
                if row_count:
                    self._load(change.table, file, row_count)
        except BaseException:
            with suppress(*self.errors):
                self.execute("rollback")
            raise
        self.execute("commit")

    def _stage(self, change: Change) -> tuple[str, int]:
        """The file's name and its rows. A name is never used again, since Snowflake skips a file that it has loaded."""
        with TemporaryDirectory(prefix="landmark-") as folder:
            file = Path(folder, f"{uuid4().hex}.parquet")
            if row_count := change.save(file):
                self.execute(
                    f"put {self.literal(f'file://{file.as_posix()}')} @landmark_stage auto_compress = false"
                )
        return file.name, row_count

    def _load(self, table: Table, file: str, row_count: int) -> None:
        """A file that did not reach the stage is no error to Snowflake, so the rows are counted."""
        results = self._session.cursor(connector.DictCursor).execute(
            f"copy into {self.sql(table)} from @landmark_stage/{file} {_LOAD}"
        )
        loaded = sum(row.get("rows_loaded", 0) for row in results)
        if loaded != row_count:
            raise connector.DataError(f"{table.name} took {loaded:,} of {row_count:,} rows.")
