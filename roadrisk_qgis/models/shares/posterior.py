"""What either engine returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..arrays import Floats, Ints
from .gaussian import Layout
from .structure import ShareRows


@dataclass(frozen=True)
class SharePosterior:
    """Draws are the last axis of every array."""

    layout: Layout
    hyper: Floats
    core: Floats
    """Ratios by terms: the standardised coefficients, then the time steps."""
    areas: Floats
    own_effects: Callable[[Ints, Floats], Floats]
    """The own effects of these rows of the fit, given their mu."""
    left_out_counts: Floats
    """The log probability of each row's counts, predicted from the other rows."""
    left_out_ratios: Floats | None
    """The same for the observed log-ratios, in the models of those."""
    diagnostics: Mapping[str, float]

    @property
    def coefficients(self) -> Floats:
        """Beta for the standardised columns: ratios by columns by draws."""
        return self.core[:, : self.layout.columns]

    def mu(self, rows: ShareRows) -> Floats:
        """X beta + area effect + time effect: ratios by rows by draws."""
        return self.layout.predictor(self.core, self.areas, rows)
