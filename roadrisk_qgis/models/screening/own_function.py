"""A safety performance function that the user brings, such as one from a design manual."""

import re
from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..design import Covariate
from ..errors import InputError
from ..regression import Coefficient

_ENTRY = re.compile(r"\s*([^=]+?)\s*=\s*([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*")
_EXAMPLE = "intercept = -8.2; aadt = 1.05; length = 1"


def parse_coefficients(text: str) -> dict[str, float]:
    """Entries such as `aadt = 1.05`, between semicolons or line ends."""
    coefficients: dict[str, float] = {}
    for entry in filter(str.strip, re.split(r"[;\n]|,\s+|,(?=[^\W\d])", text)):
        found = _ENTRY.fullmatch(entry.replace("\u2212", "-"))
        if not found:
            raise InputError(f"COEFFICIENTS has '{entry.strip()}'. Write them like: {_EXAMPLE}")
        if found[1].lower() in coefficients:
            raise InputError(f"COEFFICIENTS gives {found[1]} twice.")
        coefficients[found[1].lower()] = float(found[2].replace(",", "."))
    return coefficients


def own_log_means(
    coefficients: Mapping[str, float], covariates: list[Covariate], filled: list[Covariate]
) -> tuple[Floats | float, list[Coefficient]]:
    """Log crashes a year, and the coefficients. `filled` are `covariates` without their gaps."""
    names = ["intercept", *(covariate.name.lower() for covariate in covariates)]
    values = {"length": 1.0, **coefficients}
    for covariate in covariates:
        if covariate.categorical:
            raise InputError(
                f"With your own COEFFICIENTS, covariates must be numbers, and {covariate.name} "
                "holds classes. Make a field of 0 and 1 for each class."
            )
    if set(coefficients) - set(names) or set(names) - set(values):
        raise InputError(
            f"COEFFICIENTS must name exactly these terms: {', '.join(names)}. It has: "
            f"{', '.join(coefficients)}. Choose each field under AADT or the covariates too."
        )
    numbers = [values[name] for name in names]
    with np.errstate(over="ignore", invalid="ignore"):
        log_means = numbers[0] + sum(
            b * c.numbers() for b, c in zip(numbers[1:], filled, strict=True)
        )
    if not (np.abs(log_means) < 30).all():
        raise InputError(
            "COEFFICIENTS predict absurdly many or few crashes. They are those of the logarithm "
            f"of crashes a year, like: {_EXAMPLE}"
        )
    labels = ["Intercept", *(covariate.label for covariate in covariates)]
    return log_means, [
        Coefficient(*pair, np.nan, np.nan) for pair in zip(labels, numbers, strict=True)
    ]
