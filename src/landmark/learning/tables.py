"""The schemas of what training and prediction return."""

import pyarrow as pa

_TEXT, _NUMBER, _COUNT, _FLAG, _TIME = pa.string(), pa.float64(), pa.int64(), pa.bool_(), pa.timestamp("us")
_ESTIMATE = {"metric": _TEXT, "value": _NUMBER, "lower": _NUMBER, "upper": _NUMBER}
_AGREEMENT = {"row_count": _COUNT, "predicted": _NUMBER, "actual": _NUMBER}

PREDICTIONS = pa.schema(
    {
        "score": _NUMBER,
        "score_low": _NUMBER,
        "score_high": _NUMBER,
        "probability_alive": _NUMBER,
        "days_until": _NUMBER,
        "expected_value": _NUMBER,
        "survival_days": _NUMBER,
        "survival_exceeds_days": _NUMBER,
        "reason_1": _TEXT,
        "reason_2": _TEXT,
        "reason_3": _TEXT,
    }
)

SCHEMAS = {
    "test_scores": pa.schema(
        {
            "customer_id": _TEXT,
            "episode_id": _TEXT,
            "as_of": _TIME,
            "label": _NUMBER,
            "score": _NUMBER,
            "tier": _TEXT,
            "days_until": _NUMBER,
            "expected_value": _NUMBER,
            "is_indeterminate": _FLAG,
            "weight": _NUMBER,
        }
    ),
    "metrics": pa.schema({"model": _TEXT, "split": _TEXT, **_ESTIMATE, "is_served": _FLAG}),
    "lift": pa.schema(
        {
            "model": _TEXT,
            "decile": _COUNT,
            "row_count": _COUNT,
            "actual": _NUMBER,
            "lift": _NUMBER,
            "gain": _NUMBER,
        }
    ),
    "reliability": pa.schema({"model": _TEXT, "bin": _COUNT, **_AGREEMENT}),
    "periods": pa.schema({"split": _TEXT, "period_start": _TIME, **_AGREEMENT}),
    "importance": pa.schema(
        {
            "feature": _TEXT,
            "family": _TEXT,
            "description": _TEXT,
            "importance": _NUMBER,
            "direction": _TEXT,
            "bands": _TEXT,
        }
    ),
    "tiers": pa.schema(
        {
            "split": _TEXT,
            "tier": _TEXT,
            "tier_rank": _COUNT,
            "row_count": _COUNT,
            "share": _NUMBER,
            "conversion": _NUMBER,
            "lift": _NUMBER,
        }
    ),
    "splits": pa.schema(
        {
            "split": _TEXT,
            "first_as_of": _TIME,
            "last_as_of": _TIME,
            "cutoff_at": _TIME,
            "row_count": _COUNT,
            "customer_count": _COUNT,
            "positive_count": _COUNT,
            "indeterminate_count": _COUNT,
            "horizon_days": _NUMBER,
        }
    ),
    "findings": pa.schema({"check_name": _TEXT, "is_passed": _FLAG, "detail": _TEXT}),
    "studies": pa.schema(
        {
            "study": _TEXT,
            "variant": _TEXT,
            "origin_at": _TIME,
            "model": _TEXT,
            **_ESTIMATE,
            "row_count": _COUNT,
            "is_recommended": _FLAG,
        }
    ),
}
