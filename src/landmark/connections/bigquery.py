"""BigQuery, through its own client. Rows come over REST, and go as Parquet files into tables that soon expire."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import pyarrow as pa
from dbt.adapters.bigquery.credentials import BigQueryCredentials, create_google_credentials
from google.api_core import exceptions
from google.api_core.client_options import ClientOptions
from google.auth.exceptions import GoogleAuthError, TransportError
from google.cloud import bigquery
from requests import RequestException

from landmark.connections.connection import INSTANT, MARK, Cause, Change, Connection, Field, Table, conformed
from landmark.engines.warehouse import TIME

_PLAIN = {
    "BOOLEAN": pa.bool_(),
    "INTEGER": pa.int64(),
    "FLOAT": pa.float64(),
    "STRING": pa.string(),
    "DATE": pa.date32(),
    "DATETIME": TIME,
    "TIMESTAMP": INSTANT,
}
_PAGE_ROWS = 50_000
_STAGED = "landmark_staged__"
_STAGED_FOR = timedelta(hours=6)


class BigQuery(Connection):
    credentials_type = BigQueryCredentials
    errors = (exceptions.GoogleAPIError, GoogleAuthError, RequestException, TimeoutError)
    sql_types = {  # noqa: RUF012
        pa.string(): "string",
        pa.bool_(): "bool",
        pa.int64(): "int64",
        pa.float64(): "float64",
        TIME: "timestamp",
    }

    def __init__(self, credentials: Any) -> None:
        super().__init__(credentials)
        # dbt's own function would start an interactive login where it finds no credentials.
        self._client = bigquery.Client(
            credentials.execution_project,
            create_google_credentials(credentials),
            location=credentials.location,
            default_query_job_config=bigquery.QueryJobConfig(
                **{"maximum_bytes_billed": limit} if (limit := credentials.maximum_bytes_billed) else {}
            ),
            client_options=ClientOptions(
                quota_project_id=credentials.quota_project, api_endpoint=credentials.api_endpoint
            ),
        )
        self._retry = bigquery.DEFAULT_RETRY.with_timeout(credentials.job_retry_deadline_seconds or 120)

    @staticmethod
    def cause(error: Any) -> Cause:
        if isinstance(error, exceptions.RetryError | exceptions.ServerError | TransportError | OSError):
            return "lost"
        if isinstance(error, GoogleAuthError | exceptions.Unauthorized):
            return "login"
        if isinstance(error, exceptions.NotFound):
            return "missing"
        # A quota that is used up is Forbidden too.
        return "grant" if isinstance(error, exceptions.Forbidden) and "Denied" in str(error) else "other"

    def close(self) -> None:
        self._client.close()

    def quote(self, name: str) -> str:
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def fields(self, table: Table) -> list[Field]:
        return list(map(self._field, self._client.get_table(_reference(table), self._retry).schema))

    def _field(self, described: Any) -> Field:
        name, kind, column = described.name, described.field_type, self.quote(described.name)
        if described.mode == "REPEATED" or kind in ("RECORD", "JSON", "BYTES", "GEOGRAPHY", "RANGE"):
            return Field(name, f"nullif(to_json_string({column}), 'null')", pa.string())
        if kind in _PLAIN:
            return Field(name, column, _PLAIN[kind])
        return Field(name, self.as_text(column), pa.string(), is_numeral=kind in ("NUMERIC", "BIGNUMERIC"))

    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        for batch in self._run(sql).to_arrow_iterable():
            if batch.num_rows:  # An empty result has a batch with no columns.
                yield conformed(batch, schema)

    def row_hash(self, columns: Sequence[str]) -> str:
        return f"mod(farm_fingerprint(to_json_string(struct({', '.join(columns)}))), 4294967296)"

    def comments(self, database: str, schema: str) -> dict[str, str | None]:
        try:
            tables = list(
                self._client.list_tables(bigquery.DatasetReference(database, schema), retry=self._retry)
            )
        except exceptions.NotFound:
            return {}
        options = f"{self.quote(database)}.{self.quote(schema)}.INFORMATION_SCHEMA.TABLE_OPTIONS"
        described = self._run(
            f"select table_name, option_value from {options} where option_name = 'description'"
        )
        # An option's value is given as a literal.
        return {each.table_id: None for each in tables} | {name: text.strip('"') for name, text in described}

    def execute(self, statement: str) -> int:
        return self._run(statement).num_dml_affected_rows or 0

    def create(self, table: Table, columns: str, rows: str | None = None) -> None:
        dataset = bigquery.DatasetReference(table.database, table.schema)
        try:
            self._client.get_dataset(dataset, self._retry)
        except exceptions.NotFound:
            self._client.create_dataset(dataset, exists_ok=True, retry=self._retry)
        options = f"options (description = {self.literal(MARK)})"
        self.execute(
            f"create table if not exists {self.sql(table)} ({columns}) {options}{f' as {rows}' if rows else ''}"
        )

        # A dataset's default expiry would delete the history.
        made = self._client.get_table(_reference(table), self._retry)
        if made.expires:
            made.expires = None
            self._client.update_table(made, ["expires"], retry=self._retry)

    def write(self, prepare: Callable[[], None], guard: tuple[Table, str], changes: Sequence[Change]) -> None:
        """A load cannot be part of a transaction, so the rows are staged. An error rolls the script back."""
        table, condition = guard
        prepare()
        left_behind = [
            name for name in self.comments(table.database, table.schema) if name.startswith(_STAGED)
        ]
        statements = [
            f"select if(count(*) = 1, true, error('The guard failed.')) from {self.sql(table)} where {condition}",
            f"delete from {self.sql(table)} where {condition}",
        ]
        staged: list[str] = []
        try:
            for change in changes:
                if change.delete:
                    statements.append(f"delete from {self.sql(change.table)} where {change.delete}")
                staged.append(f"{_STAGED}{uuid4().hex}")
                if self._stage(change, stage := replace(table, name=staged[-1])):
                    columns = ", ".join(map(self.quote, change.schema.names))
                    statements.append(
                        f"insert into {self.sql(change.table)} ({columns}) select {columns} from {self.sql(stage)}"
                    )
            self.execute(";\n".join(["begin transaction", *statements, "commit transaction"]))
            # Whoever staged those has been killed, or will now fail the guard.
            staged += left_behind
        finally:
            with suppress(*self.errors):
                for name in staged:
                    self._client.delete_table(
                        _reference(replace(table, name=name)), self._retry, not_found_ok=True
                    )

    def _stage(self, change: Change, stage: Table) -> bool:
        """Whether there were rows."""
        with TemporaryDirectory(prefix="landmark-") as folder:
            if not change.save(file := Path(folder, "rows.parquet")):
                return False
            fields = [bigquery.SchemaField(each.name, self.sql_types[each.type]) for each in change.schema]
            table = bigquery.Table(_reference(stage), fields)
            table.expires = datetime.now(UTC) + _STAGED_FOR
            self._client.create_table(table, exists_ok=True, retry=self._retry)
            config = bigquery.LoadJobConfig(source_format="PARQUET", schema=fields)
            with file.open("rb") as rows:
                self._client.load_table_from_file(rows, table, job_config=config).result(self._retry)
        return True

    def _run(self, sql: str) -> Any:
        job = self._client.query(sql, retry=self._retry, job_retry=None)
        timeout = self._credentials.job_execution_timeout_seconds
        try:
            return job.result(page_size=_PAGE_ROWS, retry=self._retry, job_retry=None, timeout=timeout)
        except self.errors:
            with suppress(*self.errors):  # A script that ran on could still commit.
                job.cancel(retry=self._retry)
            raise


def _reference(table: Table) -> bigquery.TableReference:
    return bigquery.DatasetReference(table.database, table.schema).table(table.name)
