"""Tables that several reports have."""

import math
from collections.abc import Mapping, Sequence

from ..models.kriging.validation import Measures
from ..models.regression import Coefficient, Dropped
from ..palette import number
from .document import Table


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def probability(value: float) -> str:
    return "> 99%" if value > 0.99 else f"{value:.0%}"


def interval(low: float, high: float, digits: int = 3) -> str:
    return f"{number(low, digits)} to {number(high, digits)}"


def coefficients_table(coefficients: Sequence[Coefficient], digits: int = 3) -> Table:
    rows = [
        [
            row.term,
            number(row.estimate, digits),
            number(row.standard_error),
            "fixed" if math.isnan(row.p_value) else p_value(row.p_value),
        ]
        for row in coefficients
    ]
    return Table(["Term", "Effect per unit", "Standard error", "p"], rows)


def dropped_table(dropped: Sequence[Dropped]) -> Table:
    rows = [[row.covariate, row.reason] for row in dropped]
    return Table(["Dropped covariate", "Why"], rows, text_columns=2)


def features_table(used: int, left_out: Mapping[str, int]) -> Table:
    rows = [[f"Left out of the fit: {reason}", f"{count:,}"] for reason, count in left_out.items()]
    return Table(["Features", "Count"], [["Used in the fit", f"{used:,}"], *rows])


def measures_table(measures: Mapping[str, Measures]) -> Table:
    """A column for each model."""
    lines = (
        ("Mean squared error (MSE)", "small", lambda m: number(m.mse, 4)),
        ("Root mean squared error (RMSE)", "small", lambda m: number(m.rmse, 4)),
        ("Average standard error (ASE)", "near RMSE", lambda m: number(m.ase, 4)),
        ("Mean standardised error", "near 0", lambda m: f"{m.mean_standardised_error:.3f}"),
        ("RMS standardised error (RMSSE)", "near 1", lambda m: f"{m.rmsse:.3f}"),
        ("Log score", "high", lambda m: f"{m.log_score:.4f}"),
        ("Inside the 95% interval", "near 95%", lambda m: f"{m.coverage_95:.1%}"),
    )
    rows = [[label, ideal, *map(show, measures.values())] for label, ideal, show in lines]
    return Table(["Measure", "Ideal", *measures], rows, text_columns=2)
