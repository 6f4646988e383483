import json
import os
import subprocess
import sys

import pandas as pd

from landmark.monitoring.expectations import validate
from landmark.plan.expectations import Expectation

ROWS = pd.DataFrame({"value": [1.0, 2.0, 900.0], "email": ["a@example.com", "b@example.com", None]})
BETWEEN = {"type": "expect_column_values_to_be_between", "column": "value"}

WATCHED_RUN = f"""
import json, os, sys
seen = []
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        seen.append(event)
        raise OSError("no network in this test")
    if event == "import" and arguments[0] == "great_expectations":
        seen.append("analytics " + os.environ["GX_ANALYTICS_ENABLED"])
sys.addaudithook(watch)
import pandas as pd
from landmark.monitoring.expectations import validate
from landmark.plan.expectations import Expectation
(result,) = validate(pd.DataFrame(dict(value=[1])), [Expectation(**{BETWEEN | {"min_value": 0}})])
print(json.dumps([result["is_passed"], seen]))
"""


def results_of(written):
    return validate(ROWS, [Expectation(**each) for each in written])


def test_results_count_rows_and_quote_none():
    passed, failed, mean, distinct = results_of(
        [
            BETWEEN | {"min_value": 0},
            BETWEEN | {"max_value": 10, "severity": "error"},
            {"type": "expect_column_mean_to_be_between", "column": "value", "max_value": 5},
            {"type": "expect_column_distinct_values_to_be_in_set", "column": "email", "value_set": ["x"]},
        ],
    )
    assert passed["is_passed"] and passed["severity"] == "warning"
    assert not failed["is_passed"] and failed["severity"] == "error"
    assert failed["detail"] == "1 of 3 sampled rows break it"
    assert mean["detail"] == "the sample gives 301"
    assert not distinct["is_passed"] and "example.com" not in str(distinct)


def test_an_expectation_that_cannot_run_fails_and_says_why():
    results = results_of(
        [
            {"type": "expect_miracles"},
            BETWEEN | {"min_vlaue": 0},
            BETWEEN | {"column": "price", "min_value": 0},
        ],
    )
    for result, cause in zip(results, ["expect_miracles", "min_vlaue", "price"], strict=True):
        assert not result["is_passed"]
        assert "could not be run" in result["detail"] and cause in result["detail"]


def test_nothing_is_reported_and_nothing_is_left_behind(tmp_path):
    settings = {"GX_ANALYTICS_ENABLED": "true", "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", WATCHED_RUN], env=os.environ | settings, cwd=tmp_path, capture_output=True
    )
    assert (json.loads(done.stdout), done.stderr) == ([True, ["analytics false"]], b"")
    assert list(tmp_path.iterdir()) == []
