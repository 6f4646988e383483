"""Great Expectations suites, Landmark's own and the user's, run on a data frame."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import pandas as pd

from landmark.plan.expectations import Expectation


def validate(frame: pd.DataFrame, expectations: Sequence[Expectation]) -> list[dict[str, Any]]:
    """One result for each expectation.

    An expectation that cannot be run has failed. No value from the data is put in a result, since results
    travel to the webhook and the report.
    """
    gx = _import_quietly()
    from great_expectations.data_context.types import base
    from great_expectations.expectations.registry import get_expectation_impl

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    asset = (
        gx.get_context(config, mode="ephemeral").data_sources.add_pandas("sample").add_dataframe_asset("rows")
    )
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})

    results = []
    for expectation in expectations:
        arguments = expectation.arguments
        try:
            outcome = batch.validate(get_expectation_impl(expectation.type)(**arguments))
            is_passed, detail = bool(outcome.success), _describe(outcome)
        except (gx.exceptions.GreatExpectationsError, TypeError, ValueError) as error:
            is_passed, detail = False, _cannot_run(str(error))
        spelled = ", ".join(f"{key}={value}" for key, value in sorted(arguments.items()))
        results.append(
            {
                "expectation": f"{expectation.type}({spelled})",
                "severity": expectation.severity,
                "is_passed": is_passed,
                "detail": detail,
                "row_count": len(frame),
            }
        )
    return results


def _import_quietly() -> Any:
    # Some releases report usage unless told otherwise before they are imported.
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    # It would import an installed Spark, which is slow, warns, and exits a process started by `python -c`.
    is_spark_hidden = sys.modules.setdefault("pyspark", None) is None  # type: ignore[arg-type]
    try:
        import great_expectations
    finally:
        if is_spark_hidden:
            del sys.modules["pyspark"]
    return great_expectations


def _describe(outcome: Any) -> str:
    # Errors come either alone or by the metric that raised them.
    errors = [outcome.exception_info, *(outcome.exception_info or {}).values()]
    for error in errors:
        if hasattr(error, "get") and error.get("raised_exception"):
            return _cannot_run(error.get("exception_message"))
    result = outcome.result
    if result.keys() >= {"unexpected_count", "element_count"}:
        return f"{result['unexpected_count']:,} of {result['element_count']:,} sampled rows break it"
    observed = result.get("observed_value")
    if pd.api.types.is_number(observed):
        return f"the sample gives {observed:g}"
    return "the sample meets it" if outcome.success else "the sample does not meet it"


def _cannot_run(reason: str) -> str:
    return f"it could not be run ({' '.join(reason.split())[:200]})"
