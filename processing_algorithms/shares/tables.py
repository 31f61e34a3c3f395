"""Tables of severity shares: effects, the posterior, and the comparison of the models."""

from dataclasses import dataclass

import numpy as np

from ...roadrisk_qgis.models.shares.fit import ShareEffect, SharesFit
from ...roadrisk_qgis.models.shares.structure import ShareModel
from ...roadrisk_qgis.models.shares.summaries import ShareEstimate
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Table
from ...roadrisk_qgis.reports.tables import interval

_LEVELS = {"row": "rows", "area": "areas", "time": "periods"}


@dataclass(frozen=True)
class Parameter:
    ratio: str
    term: str
    mean: float
    sd: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.term != "Intercept" and (self.low > 0 or self.high < 0)


@dataclass(frozen=True)
class Standing:
    model: ShareModel
    log_score: float
    """Leave-one-out, on the counts. NaN if the table holds shares."""
    behind: float
    behind_se: float


def class_names(fit: SharesFit) -> list[str]:
    """In the models' order: the reference first."""
    victims = fit.prepared.victims
    return [victims.classes[k] for k in victims.order]


def ratio_names(fit: SharesFit) -> list[str]:
    reference, *others = class_names(fit)
    return [f"ln({name} / {reference})" for name in others]


def is_clear(effect: ShareEffect, which: int = -1) -> bool:
    return bool(effect.points.low[which] > 0 or effect.points.high[which] < 0)


def points(effect: ShareEffect) -> str:
    """The change in the severe share, with its interval."""
    mean, low, high = (
        one[-1] for one in (effect.points.mean, effect.points.low, effect.points.high)
    )
    return f"{mean:+.2f} ({low:+.2f} to {high:+.2f})"


def effects_table(fit: SharesFit) -> Table:
    classes = fit.prepared.victims.classes
    rows = [
        [
            effect.change,
            points(effect) + " *" * is_clear(effect),
            *(
                f"{effect.points.mean[k]:+.2f}{' *' * is_clear(effect, k)}"
                for k in range(len(classes))
            ),
        ]
        for effect in fit.effects
    ]
    clear = [row for row, effect in enumerate(fit.effects) if is_clear(effect)]
    return Table(["Change", "Mapped share (95% interval)", *classes], rows, marked_rows=clear)


def coefficients(fit: SharesFit) -> list[Parameter]:
    return [
        _parameter(ratio, term, fit.coefficients, (j, column))
        for j, ratio in enumerate(ratio_names(fit))
        for column, term in enumerate(fit.prepared.design.column_labels)
    ]


def variation(fit: SharesFit) -> list[Parameter]:
    """Standard deviations for the count model; precisions, as published, for the others."""
    structure, hyper = fit.posterior.layout.structure, fit.posterior.hyper
    if structure.model is not ShareModel.COUNTS:
        names, precisions = (
            [*ratio_names(fit), "Shared effect"],
            ShareEstimate.of(np.exp(-2 * hyper)),
        )
        return [_parameter(names[j], "Precision", precisions, j) for j in range(len(hyper))]
    reference, *others = class_names(fit)
    names = [*others, reference] if structure.ratios > 1 else ratio_names(fit)
    labels = [
        (name, f"SD between {_LEVELS[level]}") for level in structure.levels for name in names
    ]
    values = np.exp(hyper)
    if len(labels) < len(hyper):
        labels.append(("All", "Correlation of neighbouring periods"))
        values[-1] /= 1 + values[-1]
    estimate = ShareEstimate.of(values)
    return [_parameter(*label, estimate, j) for j, label in enumerate(labels)]


def parameters_table(parameters: list[Parameter], first: str, mark: bool) -> Table:
    rows = [
        [p.ratio, p.term, number(p.mean), number(p.sd), interval(p.low, p.high)] for p in parameters
    ]
    clear = [row for row, parameter in enumerate(parameters) if mark and parameter.clear]
    return Table([first, "Term", "Mean", "SD", "95% interval"], rows, 2, clear)


def standings(fit: SharesFit) -> list[Standing]:
    scores = np.array([one.left_out_counts for one in fit.compared])
    behind = scores[scores.sum(axis=1).argmax()] - scores
    table = np.array([scores.sum(1), behind.sum(1), behind.std(1) * np.sqrt(scores.shape[1])])
    table = table if fit.prepared.are_counts else table * np.nan
    return [
        Standing(one.model, *own) for one, own in zip(fit.compared, table.T.tolist(), strict=True)
    ]


def scores_table(fit: SharesFit) -> Table:
    rows = [
        [one.model.value, f"{one.log_score:,.1f}", f"{one.behind:,.1f}", f"{one.behind_se:,.1f}"]
        for one in standings(fit)
    ]
    return Table(["Model", "Log score", "Behind the best", "Its standard error"], rows, 1, [0])


def dic_table(fit: SharesFit) -> Table:
    models = [(one, one.dic_by_ratio) for one in fit.compared if one.dic_by_ratio is not None]
    rows = [
        [f"DIC of {name}", *(f"{dic[j]:,.1f}" for _, dic in models)]
        for j, name in enumerate(ratio_names(fit))
    ]
    rows.append(["DIC in all (lower is better)", *(f"{dic.sum():,.1f}" for _, dic in models)])
    rows.append(["Leave-one-out log score", *(f"{one.elpd_loo:,.1f}" for one, _ in models)])
    return Table(["On the log-ratios", *(one.model.value for one, _ in models)], rows)


def _parameter(
    ratio: str, term: str, estimate: ShareEstimate, at: int | tuple[int, int]
) -> Parameter:
    values = estimate.mean, estimate.sd, estimate.low, estimate.high
    return Parameter(ratio, term, *(float(one[at]) for one in values))
