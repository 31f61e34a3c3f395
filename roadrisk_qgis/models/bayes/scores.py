"""How well models predict rows that they have not seen: PSIS-LOO, WAIC and their comparison."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..progress import SILENT, Progress, in_background
from .diagnostics import smoothed_weights

Criterion = Literal["loo", "waic"]
HIGH_PARETO_K = 0.7
"""Above this, importance sampling is not to be trusted."""
_CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Score:
    """Log predictive densities, one per row. Higher is better."""

    loo: Floats
    waic: Floats
    within_sample: Floats
    pareto_k: Floats

    @property
    def elpd_loo(self) -> float:
        """The sum over the rows of ln p(row | all other rows)."""
        return float(self.loo.sum())

    @property
    def elpd_waic(self) -> float:
        """The sum over the rows of ln mean(p) - var(ln p), over the draws."""
        return float(self.waic.sum())

    @property
    def unreliable_rows(self) -> int:
        """How many rows have a Pareto k above `HIGH_PARETO_K`."""
        return int((self.pareto_k > HIGH_PARETO_K).sum())


@dataclass(frozen=True)
class Ranked:
    """A line of a comparison table."""

    model: str
    elpd: float
    p: float
    """The effective number of parameters."""
    difference: float
    """How far `elpd` is below the best model's."""
    weight: float
    se: float
    dse: float
    """The standard error of `difference`."""
    high_pareto_k: int
    max_pareto_k: float

    @property
    def clearly_behind(self) -> bool:
        """Whether `difference` is over both 2 and twice its standard error."""
        return self.difference > max(2 * self.dse, 2)


def score_in_parts(
    log_likelihood: Callable[[slice], Floats], draws: int, rows: int, progress: Progress = SILENT
) -> Score:
    """PSIS-LOO and WAIC. `log_likelihood` gives draws by rows, for a run of rows at a time."""
    step, parts = max(_CELLS_AT_ONCE // draws, 1), []
    for start in range(0, rows, step):
        part = slice(start, min(start + step, rows))
        here = progress.held(start / rows)
        parts.append(in_background(lambda: _pointwise(log_likelihood(part).T), here))  # noqa: B023
    return Score(*np.concatenate(parts, axis=1))


def compare(scores: Mapping[str, Score], criterion: Criterion = "loo") -> list[Ranked]:
    """Models of the same rows, best first, with stacking weights (Yao and others, 2018)."""
    pointwise = np.array([getattr(one, criterion) for one in scores.values()])
    best = pointwise[pointwise.sum(axis=1).argmax()]
    table = [
        Ranked(
            model=name,
            elpd=float(own.sum()),
            p=float((one.within_sample - own).sum()),
            difference=float((best - own).sum()),
            weight=float(weight),
            se=_error_of_sum(own),
            dse=_error_of_sum(best - own),
            high_pareto_k=one.unreliable_rows,
            max_pareto_k=float(np.nanmax(one.pareto_k)),
        )
        for (name, one), own, weight in zip(
            scores.items(), pointwise, _stacking_weights(pointwise), strict=True
        )
    ]
    return sorted(table, key=lambda line: line.difference)


def log_sum_exp(values: Floats) -> Floats:
    """Along the last axis; several times faster than SciPy's."""
    top = values.max(axis=-1)
    return top + np.log(np.exp(values - top[..., None]).sum(axis=-1))


def _pointwise(rows: Floats) -> Floats:
    weights, pareto_k = smoothed_weights(-rows)
    within_sample = log_sum_exp(rows) - np.log(rows.shape[1])
    waic = within_sample - rows.var(axis=1)
    return np.array([log_sum_exp(weights + rows), waic, within_sample, pareto_k])


def _error_of_sum(values: Floats) -> float:
    return float(np.sqrt(len(values) * values.var()))


def _stacking_weights(pointwise: Floats) -> Floats:
    """The mixture of the models that scores best."""
    from scipy.optimize import minimize

    densities = np.exp(pointwise - pointwise.max(axis=0))

    def loss(weights: Floats) -> tuple[float, Floats]:
        # The sum's term makes the best weights add up to 1 without a constraint.
        mixed = weights @ densities
        return weights.sum() - np.log(mixed).mean(), 1 - (densities / mixed).mean(axis=1)

    count = len(pointwise)
    start, bounds = np.full(count, 1 / count), [(1e-9, None)] * count
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    return found / found.sum()
