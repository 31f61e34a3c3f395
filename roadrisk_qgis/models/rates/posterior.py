"""What either engine gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from ..arrays import Floats
from ..bayes.scores import Score
from ..progress import Progress
from .model import RateModel


@dataclass(frozen=True)
class Expected:
    """Each row's own expected count."""

    mean: Floats
    sd: Floats
    low: Floats
    high: Floats
    """With `low`, the central 95% interval."""
    p_above: Floats


class RatePosterior(Protocol):
    """Draws of a model's parameters, and what they imply for each row."""

    model: RateModel
    coefficients: Floats
    """Draws by columns of the model's matrix."""
    hyperparameters: Mapping[str, Floats]
    """As many draws of each."""
    diagnostics: Mapping[str, float]

    def expected(self, threshold: Floats, progress: Progress) -> Expected:
        """Each row's own expected count, and its probability of being above `threshold`."""
        ...

    def score(self, progress: Progress) -> Score:
        """The log predictive density of each counted row."""
        ...

    def held_out(self, progress: Progress) -> tuple[Floats, Floats]:
        """The mean and variance of each counted row's log mu, given only the other rows."""
        ...
