"""Covariates as a model's columns and priors, and coefficients as rate ratios in their units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..design import Covariate, Design, Term, Transform
from ..errors import InputError
from ..limits import MAX_RATE_COLUMNS
from ..regression import MAX_VIF, variance_inflation
from .observations import RateRows

WEAK_SD = 2.5
"""The default prior SD of the log rate, at average covariates and per SD of a covariate."""


@dataclass(frozen=True)
class Priors:
    """Normal priors on the transformed covariates' coefficients. None is weak and data-scaled."""

    intercept_mean: float | None = None
    intercept_sd: float | None = None
    coefficient_sd: float | None = None

    def __post_init__(self) -> None:
        if (self.intercept_mean is None) != (self.intercept_sd is None):
            raise InputError("Set both INTERCEPT_MEAN and INTERCEPT_SD, or neither.")
        if any(sd is not None and sd <= 0 for sd in (self.intercept_sd, self.coefficient_sd)):
            raise InputError("A prior's standard deviation must be above zero.")


@dataclass(frozen=True)
class EffectEstimate:
    """A posterior mean and standard deviation, with the central 95% interval."""

    mean: float
    sd: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "EffectEstimate":
        """The moments, and the 2.5% and 97.5% quantiles, of the draws."""
        return cls(float(draws.mean()), float(draws.std()), *np.quantile(draws, [0.025, 0.975]))


@dataclass(frozen=True)
class RateEffect:
    """One column's coefficient b, and the rate ratio exp(b * change)."""

    term: str
    transform: str
    coefficient: EffectEstimate
    """Of the transformed covariate."""
    change: str
    """The change in the covariate that `rate_ratio` is for, in words."""
    rate_ratio: EffectEstimate
    """Its `mean` is the geometric mean."""

    @property
    def clear(self) -> bool:
        """Whether the rate ratio's 95% interval leaves out 1."""
        return not self.rate_ratio.low <= 1 <= self.rate_ratio.high


@dataclass(frozen=True)
class Regressors:
    """Columns on the transformed scale, centred unless the intercept has the user's prior."""

    design: Design
    matrix: Floats
    prior_mean: Floats
    prior_sd: Floats
    centres: Floats
    """What was taken from each column."""
    units: Floats
    """Each column's unit, in those of the covariate or of its logarithm."""

    @classmethod
    def of(cls, covariates: Sequence[Covariate], rows: RateRows, priors: Priors) -> "Regressors":
        """Transform the covariates as the counted rows require, and give each column a prior."""
        size = len(covariates[0].values) if covariates else int(rows.source.max()) + 1
        design = Design.learn(covariates, rows.counted, size)
        if len(design.column_labels) > MAX_RATE_COLUMNS:
            raise InputError(
                f"The covariates make {len(design.column_labels)} columns, and the limit is "
                f"{MAX_RATE_COLUMNS}. Choose fewer, or group their classes."
            )
        matrix = design.matrix()[rows.source]
        spreads, units = np.ones(matrix.shape[1]), np.ones(matrix.shape[1])
        for term in design.terms:
            if term.scale and not term.levels:
                (column,), (origin, unit) = (
                    design.positions([term]),
                    term.origin_and_unit(rows.counted),
                )
                matrix[:, column] = (matrix[:, column] * term.scale + term.centre - origin) / unit
                spreads[column], units[column] = term.scale / unit, unit
        mean, sd, centres = np.zeros(len(units)), WEAK_SD / spreads, np.zeros(len(units))
        if priors.coefficient_sd:
            sd[1:] = priors.coefficient_sd
        if priors.intercept_mean is None:
            mean[0], centres[1:] = (
                np.log(rows.overall_rate),
                matrix[: len(rows.counted), 1:].mean(0),
            )
        else:
            mean[0], sd[0] = priors.intercept_mean, priors.intercept_sd
        return cls(design, matrix - centres, mean, sd, centres, units)

    def uncentred(self, draws: Floats) -> Floats:
        """With the intercept where all transformed covariates are zero."""
        return np.column_stack([draws[:, 0] - draws @ self.centres, draws[:, 1:]])

    def effects(self, draws: Floats) -> list[RateEffect]:
        """The rate ratio of every column but the intercept, from draws of the coefficients."""
        effects = []
        for term in self.design.terms:
            for column, label in zip(
                self.design.positions([term]), term.column_labels, strict=True
            ):
                transform, change, step = _reading(term)
                logs = EffectEstimate.of(draws[:, column] / self.units[column] * step)
                mean, low, high = np.exp(np.minimum([logs.mean, logs.low, logs.high], 700)).tolist()
                effects.append(
                    RateEffect(
                        label if term.levels else term.covariate.name,
                        transform,
                        EffectEstimate.of(draws[:, column]),
                        change,
                        EffectEstimate(mean, mean * logs.sd, low, high),
                    )
                )
        return effects

    def remarks(self, counted: int) -> list[str]:
        """Warnings of constant or collinear covariates, and of predictions beyond their range."""
        remarks = [
            f"{term.covariate.name} is the same in every counted row, so it was dropped."
            for term in self.design.terms
            if not term.column_labels
        ]
        known, others = self.matrix[:counted, 1:], self.matrix[counted:, 1:]
        terms = [term for term in self.design.terms if term.column_labels]
        if len(terms) > 1:
            inflation = variance_inflation(self.design, self.matrix[:counted], terms)
            pairs = zip(terms, inflation, strict=True)
            if tangled := [term.covariate.label for term, factor in pairs if factor > MAX_VIF]:
                remarks.append(
                    f"These covariates nearly repeat each other (VIF above {MAX_VIF:g}), so the "
                    f"data say little about their separate effects: {', '.join(tangled)}."
                )
        slack = 0.1 * np.ptp(known, axis=0)
        outside = (others < known.min(axis=0) - slack) | (others > known.max(axis=0) + slack)
        if count := int(outside.any(axis=1).sum()):
            remarks.append(
                f"{count:,} of the predicted rows have covariates outside the range of the data. "
                "Their predictions assume that the effects carry on unchanged."
            )
        return remarks


def _reading(term: Term) -> tuple[str, str, float]:
    """The transform's name, a change that is easy to picture, and its size."""
    covariate = term.covariate
    if term.levels:
        return "classes", "this class", 1.0
    if covariate.log:
        return "ln", "doubled", float(np.log(2))
    if covariate.transform is Transform.LOG1P:
        return "log1p", "1 + value doubled", float(np.log(2))
    binary = len(np.unique(covariate.numbers()[np.isfinite(covariate.values)])) == 2
    step = 10.0 ** np.round(np.log10(term.scale * (2 if binary else 1)))
    return covariate.transform.value, f"{step:,.10g} higher", float(step)
