"""The posterior of the coefficients and the variances, parameter by parameter."""

from dataclasses import dataclass

import numpy as np

from .posterior import SharePosterior
from .structure import ShareModel
from .summaries import ShareEstimate
from .victims import Prepared, Victims

_LEVELS = {"row": "rows", "area": "areas", "time": "periods"}


@dataclass(frozen=True)
class ShareParameter:
    """One parameter's posterior mean, standard deviation and central 95% interval."""

    ratio: str
    term: str
    mean: float
    sd: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether it is a slope whose interval leaves out zero."""
        return self.term != "Intercept" and (self.low > 0 or self.high < 0)


def coefficient_parameters(prepared: Prepared, estimate: ShareEstimate) -> list[ShareParameter]:
    """An estimate of ratios by columns, as one named parameter after another."""
    return [
        _parameter(ratio, term, estimate, (j, column))
        for j, ratio in enumerate(prepared.victims.ratio_names)
        for column, term in enumerate(prepared.design.column_labels)
    ]


def variance_parameters(victims: Victims, posterior: SharePosterior) -> list[ShareParameter]:
    """Standard deviations for the count model; precisions, as published, for the others."""
    structure, hyper = posterior.layout.structure, posterior.hyper
    if structure.model is not ShareModel.COUNTS:
        names = [*victims.ratio_names, "Shared effect"]
        precisions = ShareEstimate.of(np.exp(-2 * hyper))
        return [_parameter(names[j], "Precision", precisions, j) for j in range(len(hyper))]
    reference, *others = (victims.classes[k] for k in victims.order)
    names = [*others, reference] if structure.ratios > 1 else victims.ratio_names
    labels = [
        (name, f"SD between {_LEVELS[level]}") for level in structure.levels for name in names
    ]
    values = np.exp(hyper)
    if "time" in structure.levels:
        labels.append(("All", "Correlation of neighbouring periods"))
        values[-1] /= 1 + values[-1]  # From odds.
    estimate = ShareEstimate.of(values)
    return [_parameter(*label, estimate, j) for j, label in enumerate(labels)]


def _parameter(
    ratio: str, term: str, estimate: ShareEstimate, at: int | tuple[int, int]
) -> ShareParameter:
    values = estimate.mean, estimate.sd, estimate.low, estimate.high
    return ShareParameter(ratio, term, *(float(one[at]) for one in values))
