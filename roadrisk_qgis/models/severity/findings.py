"""What an analysis found, and how far it can be trusted."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Progress
from .analysis import Analysis
from .quality import calibration, tells_class
from .summaries import Importance, importance

_FEW_CASES = 30
_LEVEL_TOLERANCE, _LEVEL_ERRORS = 0.1, 3


@dataclass(frozen=True)
class SeverityFindings:
    """The conclusions that the report puts into words. Sequences have an entry per class."""

    importance: Importance
    predicted_severe: float
    """The mean probability of a severe outcome."""
    observed_severe: float
    off_level: bool
    """Whether those two differ by over a tenth of the second, and by over 3 standard errors."""
    too_few: dict[int, int]
    """The classes with too few crashes to judge the model by, and those numbers."""
    doubtful: list[bool]
    """Whether the class is not told from the rest clearly better than by its frequency."""
    calibration: list[tuple[Floats, Floats, Floats, Floats]]
    """Empty if no crash could be judged."""

    @classmethod
    def of(cls, analysis: Analysis, progress: Progress) -> "SeverityFindings":
        """Judged on the crashes that have both a score and a known severity."""
        quality, result, rows = analysis.quality, analysis.explanation, analysis.judged
        severe = np.array(analysis.model.classes.severe)
        said, seen = quality.predicted_shares[severe].sum(), quality.observed_shares[severe].sum()
        error = np.sqrt(np.maximum(seen * (1 - seen), 0) / max(quality.crashes, 1))
        doubtful, curves = [False] * len(severe), []
        for k in range(len(severe) if quality.crashes else 0):
            progress.check_cancel()
            happened, p = analysis.observed[rows] == k, result.probabilities[rows, k]
            doubtful[k] = not tells_class(happened, p, result.frequencies[rows, k])
            curves.append(calibration(p, happened.astype(float)))
        cases = quality.confusion.sum(axis=1).tolist()
        return cls(
            importance(analysis, progress),
            float(said),
            float(seen),
            bool(abs(said - seen) > max(_LEVEL_TOLERANCE * seen, _LEVEL_ERRORS * error)),
            {k: count for k, count in enumerate(cases) if count < _FEW_CASES},
            doubtful,
            curves,
        )

    @property
    def strongest(self) -> Ints:
        """The factors by falling mean absolute effect on the log-odds of a severe outcome."""
        return np.argsort(-self.importance.on_severity, kind="stable")
