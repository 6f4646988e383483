"""How long things last, when the newest of them have not had the time to end."""

import numpy as np

# A Poisson deviance, which chance passes less than once in 100,000 tries.
_MIN_DEVIANCE = 20


def surviving(durations: np.ndarray, is_complete: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """The share that lasts beyond each of `ages`, by the Kaplan-Meier curve."""
    order = np.lexsort((~is_complete, durations))
    curve = np.cumprod(1 - is_complete[order] / np.arange(len(order), 0, -1))
    return np.append(1, curve)[np.searchsorted(durations[order], ages, side="right")]


def is_far_fewer(observed: int, expected: float, share: float = 0.4) -> bool:
    """Under that share of what was expected, and beyond chance."""
    if observed >= share * expected:
        return False
    return 2 * (expected - observed + observed * np.log(max(observed, 1) / expected)) >= _MIN_DEVIANCE
