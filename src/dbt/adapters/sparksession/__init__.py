"""Where dbt looks for the profile type `sparksession`."""

from importlib.util import find_spec

if not (find_spec("dbt.adapters.spark") and find_spec("pyspark")):
    raise ImportError(
        "Landmark: Spark is not installed. Install the extra `spark`, or run `make build-spark`."
    )

from landmark.engines.spark.adapter import Plugin

__all__ = ["Plugin"]
