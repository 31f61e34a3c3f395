"""What a site's long-run crash count probably is, given its own record."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats


@dataclass(frozen=True)
class SiteEstimate:
    """A gamma distribution for each site."""

    mean: Floats
    shape: Floats

    def quantile(self, level: float) -> Floats:
        """The long-run count that each site is below with this probability."""
        return np.asarray(special.gammaincinv(self.shape, level) * self.mean / self.shape)

    def probability_above(self, limit: Floats) -> Floats:
        """The probability that each site's long-run count is above its limit."""
        return np.asarray(special.gammaincc(self.shape, limit * self.shape / self.mean))


def empirical_bayes(counts: Floats, predicted: Floats, dispersion: Floats | float) -> SiteEstimate:
    """expected = w predicted + (1 - w) count, with w = 1 / (1 + k predicted)."""
    weight = 1 / (1 + dispersion * predicted)
    return SiteEstimate(weight * predicted + (1 - weight) * counts, 1 / dispersion + counts)


def widened(
    counts: Floats, predicted: Floats, dispersion: Floats, log_variance: Floats, k_variance: Floats
) -> SiteEstimate:
    """`empirical_bayes` with the same mean, and a spread that allows for the fit's own errors.

    With few crashes k often comes out as zero, which alone would make every interval a point.
    """
    cautious = np.sqrt(dispersion**2 + k_variance)
    spread = 1 / (1 / cautious + counts) + log_variance / (1 + cautious * predicted) ** 2
    return SiteEstimate(empirical_bayes(counts, predicted, dispersion).mean, 1 / spread)
