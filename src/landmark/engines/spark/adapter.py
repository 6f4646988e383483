"""The profile type `sparksession`: dbt-spark in dbt's own process, where it can run Python models too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from dbt.adapters.base import AdapterPlugin, PythonJobHelper
from dbt.adapters.contracts.connection import ConnectionState
from dbt.adapters.spark import SparkAdapter, SparkConnectionManager, SparkCredentials
from dbt.adapters.spark.connections import SparkConnectionMethod
from dbt.adapters.spark.session import Cursor, SessionConnectionWrapper
from dbt_common.exceptions import DbtRuntimeError
from pyspark.sql import SparkSession

from landmark.engines.spark.session import for_renaming, open_session
from landmark.errors import Refusal


@dataclass
class Credentials(SparkCredentials):
    address: str = "local[*]"
    home: str = "warehouse"
    method: SparkConnectionMethod = SparkConnectionMethod.SESSION
    host: str | None = "localhost"

    @property
    def type(self) -> str:
        return "sparksession"

    def _connection_keys(self) -> tuple[str, ...]:
        # Not the address: that of Spark Connect may hold a token.
        return "home", "schema"

    def session(self) -> SparkSession:
        return open_session(self.address, Path(self.home), self.server_side_parameters)


class SessionCursor(Cursor):
    def __init__(self, session: SparkSession) -> None:
        super().__init__()
        self._session = session

    def execute(self, sql: str, *parameters: Any) -> None:
        try:
            self._df = self._session.sql(sql % parameters if parameters else sql)
        except Exception as error:
            # What follows is the whole query plan.
            raise DbtRuntimeError(str(error).split(";\n")[0]) from None


class Handle(SessionConnectionWrapper):
    handle: Any

    def cursor(self) -> "Handle":
        self._cursor = SessionCursor(self.handle)
        return self

    @classmethod
    def _fix_binding(cls, value: Any) -> str:
        """A seed's cell. dbt-spark would make an empty one 'None', round long ids and trip over apostrophes."""
        return "null" if value is None else "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"


class Connections(SparkConnectionManager):
    TYPE = "sparksession"

    @classmethod
    def open(cls, connection: Any) -> Any:
        connection.handle = Handle(connection.credentials.session())
        connection.state = ConnectionState.OPEN
        return connection


class InProcess(PythonJobHelper):
    def __init__(self, parsed_model: dict[str, Any], credentials: Credentials) -> None:
        self._name = parsed_model["alias"]
        self._session = credentials.session()

    def submit(self, compiled_code: str) -> None:
        try:
            exec(
                compile(compiled_code.lstrip(), self._name, "exec"),
                {"spark": self._session, "__name__": "__dbt__"},
            )
        except Refusal as refusal:
            raise DbtRuntimeError(str(refusal)) from None


class SparkSessionAdapter(SparkAdapter):
    ConnectionManager = Connections
    default_python_submission_method = "session"
    python_submission_helpers = {"session": InProcess}  # noqa: RUF012

    def rename_relation(self, from_relation: Any, to_relation: Any) -> None:
        self.cache_renamed(from_relation, to_relation)
        kind = "view" if from_relation.is_view else "table"
        cursor = SessionCursor(for_renaming(self.config.credentials.session()))
        cursor.execute(f"alter {kind} {from_relation} rename to {to_relation}")


Plugin = AdapterPlugin(
    adapter=cast(Any, SparkSessionAdapter),
    credentials=Credentials,
    include_path=str(Path(__file__).with_name("include")),
    dependencies=["spark"],
    project_name="dbt_sparksession",
)
