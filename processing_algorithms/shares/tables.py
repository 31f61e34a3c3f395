"""Tables of severity shares: effects, the posterior, and the comparison of the models."""

from ...roadrisk_qgis.models.shares.fit import ShareEffect, SharesFit
from ...roadrisk_qgis.models.shares.parameters import ShareParameter
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Table
from ...roadrisk_qgis.reports.tables import interval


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
            _starred(points(effect), effect.is_clear()),
            *(
                _starred(f"{effect.points.mean[k]:+.2f}", effect.is_clear(k))
                for k in range(len(classes))
            ),
        ]
        for effect in fit.effects
    ]
    clear = [row for row, effect in enumerate(fit.effects) if effect.is_clear()]
    return Table(["Change", "Mapped share (95% interval)", *classes], rows, marked_rows=clear)


def parameters_table(parameters: list[ShareParameter], first: str, mark: bool) -> Table:
    rows = [
        [p.ratio, p.term, number(p.mean), number(p.sd), interval(p.low, p.high)] for p in parameters
    ]
    clear = [row for row, parameter in enumerate(parameters) if mark and parameter.clear]
    return Table([first, "Term", "Mean", "SD", "95% interval"], rows, 2, clear)


def scores_table(fit: SharesFit) -> Table:
    rows = [
        [one.model.value, f"{one.log_score:,.1f}", f"{one.behind:,.1f}", f"{one.behind_se:,.1f}"]
        for one in fit.standings
    ]
    return Table(["Model", "Log score", "Behind the best", "Its standard error"], rows, 1, [0])


def dic_table(fit: SharesFit) -> Table:
    models = [(one, one.dic_by_ratio) for one in fit.compared if one.dic_by_ratio is not None]
    rows = [
        [f"DIC of {name}", *(f"{dic[j]:,.1f}" for _, dic in models)]
        for j, name in enumerate(fit.prepared.victims.ratio_names)
    ]
    rows.append(["DIC in all (lower is better)", *(f"{dic.sum():,.1f}" for _, dic in models)])
    rows.append(["Leave-one-out log score", *(f"{one.elpd_loo:,.1f}" for one, _ in models)])
    return Table(["On the log-ratios", *(one.model.value for one, _ in models)], rows)


def _starred(text: str, clear: bool) -> str:
    return f"{text} *" if clear else text
