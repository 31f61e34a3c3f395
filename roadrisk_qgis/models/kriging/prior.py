"""What is believed of a variogram before the data, and how much evidence overturns it."""

from dataclasses import dataclass

import numpy as np

from .variogram import VariogramModel

EVIDENCE_OF_FIELD = 3.0
"""The gain in log likelihood that shows a spatial pattern: half the 95% point of chi-squared(2)."""
_GAUSSIAN_HANDICAP = 2.0


@dataclass(frozen=True)
class VariogramPrior:
    """A weak prior on the field's share s of the variance, and on its range r:

        ln p = field_power ln(s) + noise_power ln(1 - s) - short / r - r / long

    A field fitted at exactly zero would claim certainty, and one with a range below the data's
    spacing is noise that would be mapped as a pattern.
    """

    field_power: float
    noise_power: float
    short: float
    long: float

    def log_density(self, field_share: float, reach: float) -> float:
        """ln p, up to a constant."""
        shares = self.field_power * np.log(field_share) + self.noise_power * np.log(1 - field_share)
        return float(shares - self.short / reach - reach / self.long)


def handicap(model: VariogramModel) -> float:
    """The log likelihood by which a model must lead the others.

    Noisy data cannot tell a smooth field from a rough one, and the smooth Gaussian model claims
    the narrowest intervals.
    """
    return _GAUSSIAN_HANDICAP if model is VariogramModel.GAUSSIAN else 0.0
