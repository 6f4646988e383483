"""Forecasts how far this week's outcomes will sit above or below a model's, from the weeks that have matured.

The weekly errors are taken as a Gaussian process, so fresh errors count for more than stale ones, last year's
season comes round again, and noisy weeks count for little. Sizes are standard deviations, in log-odds or in a number's logarithm.
"""

import numpy as np

from landmark.learning.calibration import Errors

_WEEKS_A_YEAR = 365.25 / 7
_DRIFT_SIZE, _DRIFT_WEEKS = 0.3, 100
_SEASON_SIZE, _SEASON_WEEKS, _SEASON_YEARS = 0.25, 4, 15
_HOLIDAY_SIZE = 0.1
# The customers seen in a history's first weeks are its most frequent ones. That error fades and never returns.
_START_SIZE, _START_WEEKS = 1.0, 16
_MIN_JITTER = 0.02


def forecast_level(errors: Errors, week: int, label_days: float) -> float:
    """The expected shift of log-odds in `week`, given each earlier week's shift and its variance."""
    weeks, shifts, variances = np.array([(each, *errors[each]) for each in sorted(errors)]).reshape(-1, 3).T
    covariance = _covariance(np.append(weeks, week), max(label_days / 7, 1))
    noise = variances + _jitter(shifts, variances)
    weights = np.linalg.solve(covariance[:-1, :-1] + np.diag(noise), shifts)
    return round(float(covariance[-1, :-1] @ weights), 6)


def _jitter(shifts: np.ndarray, variances: np.ndarray) -> float:
    """The variance from week to week beyond that of independent rows, as when whole orders are returned."""
    if len(shifts) < 8:
        return _MIN_JITTER**2
    # For white noise the median squared step is 0.91 variances; a median ignores holidays.
    return max(float(np.median(np.square(np.diff(shifts))) / 0.91 - np.median(variances)), _MIN_JITTER**2)


def _covariance(weeks: np.ndarray, label_weeks: float) -> np.ndarray:
    lag = np.abs(weeks[:, None] - weeks)
    out_of_season = np.abs(np.sin(np.pi * lag / _WEEKS_A_YEAR)) * _WEEKS_A_YEAR / np.pi
    season = _SEASON_SIZE**2 * (1 + out_of_season / _SEASON_WEEKS) * np.exp(-out_of_season / _SEASON_WEEKS)
    # A holiday is one week's affair, so a longer label spreads it thinner and wider.
    holiday = _HOLIDAY_SIZE**2 / label_weeks * np.exp(-2 * out_of_season / label_weeks)
    start = _START_SIZE * np.exp((weeks.min() - weeks) / _START_WEEKS)
    yearly = (season + holiday) * np.exp(-lag / _WEEKS_A_YEAR / _SEASON_YEARS)
    return _DRIFT_SIZE**2 * np.exp(-lag / _DRIFT_WEEKS) + yearly + np.outer(start, start)
