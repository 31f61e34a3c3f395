"""Colours and number formats that maps and reports share. All are safe for colour-blind readers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .models.wording import VERY_LIKELY

SEQUENTIAL = ("#f6c667", "#f29441", "#dd5734", "#ab2444", "#5f1152")
"""Starts darker than most ramps, because thin pale lines vanish on a white map."""
DIVERGING = ("#2166ac", "#92c5de", "#f5f2ea", "#f4a582", "#b2182b")
PROBABILITY = ("#2166ac", "#92c5de", "#e3d9bd", "#f19a72", "#b2182b")
PROBABILITY_EDGES = (0.0, 0.05, 0.2, 0.8, 0.95, 1.0)
UNCERTAINTY = ("#f2f0f7", "#cbc9e2", "#9e9ac8", "#756bb1", "#3f1d75")
CATEGORIES = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#6b5b00",
    "#000000",
)
BLUE, ORANGE, RED, GREY, INK = "#0072b2", "#e69f00", "#b2182b", "#c4c4c4", "#333333"


@dataclass(frozen=True)
class Scale:
    """Colours at rising values."""

    values: Sequence[float]
    colours: Sequence[str]

    @classmethod
    def around(cls, centre: float, values: NDArray[Any], errors: NDArray[Any]) -> "Scale":
        """Blue below `centre` and red above. Differences within the typical error stay pale."""
        known = np.isfinite(values)
        step = max(1, int(known.sum()) // 50_000)
        values, errors = values[known][::step], errors[known][::step]
        reach = float(max(np.quantile(np.abs(values - centre), 0.99), 2 * np.median(errors), 1e-12))
        stops = centre + reach * np.linspace(-1, 1, len(DIVERGING))
        if values.min() >= 0 and stops[0] < 0 < centre:  # No negative shares or rates in a legend.
            stops[:2] = 0, centre / 2
        return cls(stops.tolist(), DIVERGING)


def rgb(colours: Iterable[str]) -> NDArray[np.uint8]:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], dtype=np.uint8)


def sureness_colours(p_above: NDArray[Any]) -> list[str]:
    """Red where very likely above, blue where very likely below, and else grey."""
    sure = [p_above > VERY_LIKELY, p_above < 1 - VERY_LIKELY]
    return list(np.select(sure, [RED, BLUE], "#8a8a8a").tolist())


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, without an exponent unless the value is tiny."""
    if not np.isfinite(value):
        return "–"
    if 0 < abs(value) < 1e-5:
        return f"{value:.{digits - 1}e}"
    decimals = 0 if value == 0 else max(0, digits - 1 - int(np.floor(np.log10(abs(value)))))
    return f"{value:,.{decimals}f}"


def distance(metres: float) -> str:
    return f"{metres:,.3g} m" if metres < 999.5 else f"{round(metres / 1000, 1):,g} km"
