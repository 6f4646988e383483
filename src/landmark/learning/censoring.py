"""How long a row was followed, and whether that ended in its outcome. A row that did not is *censored*."""

import numpy as np
import pandas as pd


def censor(outcome: pd.Series, unclear: pd.Series, watched: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each row's days to its outcome or to censoring, and whether it was the outcome.

    All are days from the start of the row's window: to its first outcome, to its first indeterminate event
    (either is NaN if there was none), and to the watermark or the end of follow-up, whichever is sooner.

        outcome  unclear  watched     days  is_observed
             10      NaN       26       10  True
             27      NaN       26       26  False
             10        5       26        5  False
    """
    is_observed = (outcome < watched) & ~(unclear < outcome)
    return pd.Series(np.fmin(np.fmin(outcome, unclear), watched)), is_observed
