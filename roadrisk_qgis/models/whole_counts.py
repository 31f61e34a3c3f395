"""The check that a field holds numbers of crashes."""

import numpy as np

from .arrays import Floats
from .limits import MAX_COUNT
from .parsing import Column


def whole_counts(column: Column) -> Floats:
    """The counts, NaN where empty. Fractions, negative numbers and absurd sizes are refused."""
    counts = column.amounts()
    if (fractional := np.abs(counts - counts.round()) > 1e-6).any():
        problem = (
            "which is not a whole number of crashes. Chance can be judged only from counts, and "
            "not from averages, rates or weighted totals"
        )
        raise column.refuse(int(fractional.argmax()), problem)
    if (counts > MAX_COUNT).any():
        raise column.refuse(int(np.nanargmax(counts)), f"but the limit is {MAX_COUNT:,}")
    return counts.round()
