"""The statistics: splits, models, calibration, metrics and studies, with no dbt or database import."""
