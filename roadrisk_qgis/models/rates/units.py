"""What a rate is counted per."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class RateUnit:
    """The amount of exposure that a rate is given for, and that in words."""

    per: float
    label: str
    """Such as 'crashes per 100,000 population'."""
    is_rate: bool
    """Without an exposure there are only counts."""

    @classmethod
    def of(
        cls, count: str, exposure: str, duration: str, per: float | None, overall: float
    ) -> "RateUnit":
        """By default, the least power of ten that brings the overall rate to 1 or more."""
        if not exposure:
            return cls(1.0, f"{count} per unit of {duration}" if duration else count, False)
        per = per or 10.0 ** max(np.ceil(-np.log10(overall)), 0)
        amount = "unit of" if per == 1 else f"{per:,.15g}"
        product = f"{exposure} × {duration}" if duration else exposure
        return cls(per, f"{count} per {amount} {product}", True)
