"""Forecasts how far this week's outcomes will sit above or below a model's, from the weeks that have matured.

The weekly errors are taken as a Gaussian process with two parts: a drift that fades within weeks, and a
season that returns each year. So fresh errors count for more than stale ones, and noisy ones for little.
"""

import numpy as np

from landmark.learning.calibration import Errors

_WEEKS_A_YEAR = 365.25 / 7
_DRIFT_SIZE, _DRIFT_WEEKS = 0.15, 26
_SEASON_SIZE, _SEASON_WEEKS, _SEASON_YEARS = 0.25, 3, 8
_JITTER = 0.05


def forecast_level(errors: Errors, week: int) -> float:
    """The expected shift of log-odds in `week`, given each earlier week's shift and its variance."""
    weeks, shifts, variances = np.array([(each, *errors[each]) for each in sorted(errors)]).reshape(-1, 3).T
    weights = np.linalg.solve(_covariance(weeks[:, None] - weeks) + np.diag(variances + _JITTER**2), shifts)
    return round(float(_covariance(week - weeks) @ weights), 6)


def _covariance(lag: np.ndarray) -> np.ndarray:
    years = np.abs(lag) / _WEEKS_A_YEAR
    weeks_out_of_season = np.abs(np.sin(np.pi * years)) * _WEEKS_A_YEAR / np.pi
    season = np.exp(-0.5 * (weeks_out_of_season / _SEASON_WEEKS) ** 2 - years / _SEASON_YEARS)
    return _DRIFT_SIZE**2 * np.exp(-np.abs(lag) / _DRIFT_WEEKS) + _SEASON_SIZE**2 * season
