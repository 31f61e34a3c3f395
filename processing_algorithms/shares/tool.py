"""The severityshares tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.errors import InputError
from ..framework import bayes_parameters as bayes
from ..framework import covariate_parameters as covariates
from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.area_rows import AreaRows
    from ...roadrisk_qgis.models.arrays import Ints
    from ...roadrisk_qgis.models.shares.victims import Victims
    from ..framework.job import Job


class SeverityShares(Tool):
    tool_id = "severityshares"
    title = "Severity shares"
    group_id = "rates"
    keywords = "severity, shares, victims, fatal, serious, compositional, multinomial, bayesian"
    explanation = (
        "Maps where victims are more often killed or seriously hurt, and what goes with that.",
        "Give a row for each area, or for each area and period, with the number of victims in "
        "each class. A share that rests on few victims is drawn towards the rest, so that chance "
        "does not lead the map. Rows with empty counts are predicted.",
        "Hatched areas are not clearly different from the overall share. A share is not a risk: "
        "it also rises where slight injuries are reported less often.",
    )
    example = (
        "on the output of Count crashes by area and period, choose the classes n_slight, "
        "n_serious and n_fatal, the last two as severe, and set the period and the area id."
    )
    fields = {"OUTPUT": f.SHARES}

    def define(self) -> Iterator[Definition]:
        yield p.layer(
            "INPUT", "Table or areas", "A row per area, per period, or per both.", p.ANY_TABLE
        )
        yield p.fields(
            "CLASSES",
            "Counts of each class, mildest first",
            "Two or more fields, such as unharmed, slight, serious and killed.",
            optional=False,
        )
        yield p.fields(
            "SEVERE_CLASSES",
            "Classes that count as severe",
            "Their joint share is mapped. By default the last.",
        )
        yield bayes.period_parameter()
        yield from bayes.area_parameters()
        yield covariates.plain("Fields that may explain the shares, such as the region.")
        yield covariates.logarithmic()
        yield covariates.coded()
        yield from p.advanced(
            p.choice(
                "MODEL",
                "Model",
                "Counts allows for the number of victims, for zeros, and for lasting differences "
                "between areas and periods. The other two are the published log-ratio models.",
                ["Counts", "Independent log-ratios", "Log-ratios with a shared effect"],
            ),
            p.field(
                "REFERENCE",
                "Reference class",
                "The log-ratios compare each class with this one. By default the first.",
                optional=True,
            ),
            p.text(
                "REFERENCE_LEVELS",
                "Reference levels of covariates",
                "Such as region=North; surface=dry. By default each covariate's commonest level.",
            ),
            p.number(
                "DISPERSION",
                "Dispersion of the counts",
                "Victims come several to a crash, so their counts vary more than those of "
                "independent people. This is how many times more. By default it is estimated.",
                least=1,
            ),
            p.flag(
                "SURELY_COUNTS",
                "The classes are counts, though each row adds up to 100",
                "Such rows are otherwise taken to be percentages.",
            ),
        )
        yield from bayes.engine_parameters(draws=500)
        yield p.features_output(
            "OUTPUT",
            "Severity shares",
            "The input's rows, with their fields and shares.",
            p.ANY_TABLE,
        )
        yield from p.report_outputs()
        yield p.number_output("DIC", "Deviance information criterion")
        yield p.number_output("ELPD_LOO", "Leave-one-out log predictive score (higher is better)")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.shares.fit import ShareSettings, fit_shares
        from ...roadrisk_qgis.models.shares.structure import ShareModel
        from .layers import shares_layer
        from .report import shares_report

        model, sampling = job.choice("MODEL", list(ShareModel)), bayes.read_sampling(job)
        fields = [*job.fields("CLASSES"), job.text("PERIOD"), *covariates.fields(job)]
        source = bayes.read_area_rows(job, job.step("Reading", 0, 0.1), fields)
        for name in job.fields("CLASSES"):
            job.require_own_count(source.table, name, "CLASSES")
        job.rests_on(source.table, *job.fields("CLASSES"))
        settings = ShareSettings(
            model, sampling, job.integer("SEED"), job.optional_number("DISPERSION")
        )
        fit = fit_shares(_victims(job, source), settings, job.step("Fitting", 0.1, 0.8))

        writing = job.step("Writing", 0.8, 1)
        layer = shares_layer(source, fit, writing.part(0, 0.1))
        job.outputs.features("OUTPUT", *layer, writing.part(0.1, 0.6))
        job.outputs.report(shares_report(fit), writing.part(0.6, 1))
        return {"DIC": fit.dic, "ELPD_LOO": fit.compared[0].elpd_loo}


def _victims(job: "Job", source: "AreaRows") -> "Victims":
    import numpy as np

    from ...roadrisk_qgis.models.periods import parse_periods
    from ...roadrisk_qgis.models.shares.victims import Victims

    columns, classes = source.table.columns, job.fields("CLASSES")
    lowered, period = [name.lower() for name in classes], columns.get(job.text("PERIOD"))

    def positions(parameter: str) -> list[int]:
        for name in job.fields(parameter):
            if name.lower() not in lowered:
                raise InputError(f"{parameter} names {name}, which is not one of CLASSES.")
        return sorted({lowered.index(name.lower()) for name in job.fields(parameter)})

    severe = positions("SEVERE_CLASSES")
    if len(severe) == len(classes) > 1:
        raise InputError("SEVERE_CLASSES holds all of CLASSES, so their share is always 100%.")
    if leaks := [name for name in covariates.fields(job) if name.lower() in lowered]:
        raise InputError(f"{leaks[0]} is one of CLASSES, and so cannot also explain them.")
    return Victims(
        classes=classes,
        counts=np.array([columns[name].amounts() for name in classes], ndmin=2),
        reference=(positions("REFERENCE") or [0])[0],
        stated_severe=severe,
        covariates=covariates.read(job, source.table),
        reference_levels=_reference_levels(job.text("REFERENCE_LEVELS")),
        area=_areas(job, source),
        area_labels=columns[source.id_field].labels() if source.id_field else None,
        time=parse_periods(period).time if period else None,
        time_labels=period.labels() if period else None,
        surely_counts=job.flag("SURELY_COUNTS"),
    )


def _areas(job: "Job", source: "AreaRows") -> "Ints | None":
    from ...roadrisk_qgis.models.ids import group_shapes

    if source.area_of_row is not None or not source.table.source.sourceCrs().isValid():
        return source.area_of_row
    polygons = bayes.read_polygons(job, source, job.progress.held(0.1))
    area = None if polygons is None else group_shapes(polygons)
    return area if area is not None and len(set(area.tolist())) < len(area) else None


def _reference_levels(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(";") if part.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise InputError(
            f"REFERENCE_LEVELS must read like region=North; surface=dry, not '{text}'."
        )
    return {name.strip(): level.strip() for name, _, level in pairs}
