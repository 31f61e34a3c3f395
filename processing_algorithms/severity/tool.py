"""The severityshap tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterFile

from ..framework import parameters as p
from ..framework import road_parameters
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job

_NEEDS = {"DISTRICT_OUTPUT": "DISTRICTS", "EFFECT_OUTPUT": "DISTRICTS", "ROAD_OUTPUT": "ROADS"}


class SeverityShap(Tool):
    tool_id = "severityshap"
    title = "Severity factors (SHAP)"
    group_id = "rates"
    keywords = "severity, shap, xgboost, machine learning, explain, factors, district, injury"
    explanation = (
        "Shows what goes with severe crashes, crash by crash and district by district.",
        "Boosted trees learn severity from the factors that you choose, and SHAP values split "
        "each prediction among those factors. They describe the model, not causes. No crash is "
        "scored by a model that trained on it.",
        "The predicted class is the one most raised above its base rate: a crash raised for "
        "fatal is still unlikely to be fatal. Districts show where crashes are more severe than "
        "the model expects, and which factor acts differently there.",
        "Afterwards open Plugins, RoadRisk, Severity Explorer, to click through districts and "
        "crashes and to map any factor.",
    )
    example = (
        "explain severity by the categories surface and light, the hour and the month, with the "
        "roads for speed limit and road class, and the areas as districts."
    )
    fields = {
        "OUTPUT": f.OF_CRASHES,
        "DISTRICT_OUTPUT": f.OF_DISTRICTS,
        "ROAD_OUTPUT": f.OF_ROADS,
        "CELL_OUTPUT": f.OF_CELLS,
        "EFFECT_OUTPUT": f.OF_EFFECTS,
    }

    def define(self) -> Iterator[Definition]:
        yield p.layer("INPUT", "Crashes", "A point for each crash to explain.", p.POINTS)
        yield p.field("SEVERITY", "Severity", "Two to ten classes, as numbers or text.")
        yield p.fields(
            "CATEGORICAL",
            "Factors: categories",
            "Circumstances as classes or codes, such as the kind of collision or whether a "
            "bicycle was involved. Nothing that records the outcome, such as counts of victims. "
            "For imported crashes, choose no factors at all to get their format's safe ones.",
        )
        yield p.fields("NUMERIC", "Factors: numbers", "Quantities, such as the speed limit.")
        yield p.field("HOUR", "Factor: hour", "0 to 24, or a time of day.", optional=True)
        yield p.field("MONTH", "Factor: month", "1 to 12, a name or a date.", optional=True)
        areas = "Areas for which to sum up the results."
        yield p.layer("DISTRICTS", "Districts", areas, p.POLYGONS, optional=True)
        yield p.field(
            "DISTRICT_ID",
            "District name",
            "Polygons with the same name are one district. By default each is its own.",
            of="DISTRICTS",
            optional=True,
        )
        yield p.layer(
            "ROADS",
            "Roads",
            "The nearest road's fields become factors, except ids, names, what was made from "
            "crashes and what only tells the region. To pick the fields yourself, see the advanced "
            "parameters.",
            p.LINES,
            optional=True,
        )
        yield p.layer(
            "TRAINING",
            "Training crashes",
            "Other crashes with the same fields, such as earlier years. Without these or a model, "
            "each part of the map is scored by a model trained on the rest.",
            p.POINTS,
            optional=True,
        )
        model = QgsProcessingParameterFile(
            "MODEL", "Saved model", optional=True, fileFilter="JSON files (*.json)"
        )
        model.setHelp("A model file from an earlier run. It brings its own factors and recipe.")
        yield model
        yield from p.advanced(*_advanced())
        yield from _outputs()

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.severity.analysis import analyse, analyse_with_model
        from ...roadrisk_qgis.models.severity.districts import summarise_districts
        from ...roadrisk_qgis.models.severity.findings import SeverityFindings
        from ...roadrisk_qgis.models.severity.model_file import model_to_json
        from .accounts import accounts_of
        from .district_layers import district_layer, effect_table
        from .inputs import read_inputs, settings_of
        from .layers import cell_table, crash_layer, road_layer
        from .report import severity_report

        given, settings = read_inputs(job, job.step("Reading", 0, 0.15)), settings_of(job)
        crashes, districts, outputs = given.crashes, given.districts, job.outputs
        fitting = job.step("Explaining" if given.model else "Training and explaining", 0.15, 0.6)
        if given.model:
            analysis = analyse_with_model(crashes.crashes, given.model, settings, fitting)
        else:
            training = given.training.crashes if given.training else None
            analysis = analyse(crashes.crashes, given.factors, training, settings, fitting)
        counts = {**analysis.counts, **given.counts}
        for reason, count in counts.items():
            job.note(f"{reason}: {count:,}.")
        by_district = (
            summarise_districts(analysis, districts, fitting.held(1)) if districts else None
        )
        findings = SeverityFindings.of(analysis, fitting.held(1))
        accounts = accounts_of(job, given, analysis)
        outputs.accounts |= accounts.reported

        writing = job.step("Writing", 0.6, 1)
        points = crash_layer(crashes.layer, job.text("SEVERITY"), analysis, districts, given.roads)
        outputs.features("OUTPUT", *points, writing.part(0, 0.6))
        rest = writing.held(0.6)
        if given.polygons and by_district:
            scored = accounts.scored_in_districts
            areas = district_layer(
                given.polygons, analysis, by_district, accounts.in_districts, scored
            )
            outputs.features("DISTRICT_OUTPUT", *areas, rest)
            outputs.features("EFFECT_OUTPUT", *effect_table(analysis, by_district, scored), rest)
        for name, needed in _NEEDS.items():
            if outputs.wanted(name) and not job.given(needed):
                job.note(f"{name} is not written, because it needs {needed}.")
        if outputs.wanted("CELL_OUTPUT"):
            outputs.features("CELL_OUTPUT", *cell_table(analysis, districts), rest)
        if given.roads and crashes.road is not None:
            lines = road_layer(given.roads, crashes.road, analysis, accounts.on_roads)
            outputs.features("ROAD_OUTPUT", *lines, rest)
        if outputs.wanted("MODEL_OUTPUT"):
            outputs.stage("MODEL_OUTPUT").write_text(model_to_json(analysis.model), "utf-8")
        report = severity_report(analysis, findings, by_district, counts, settings.shift_base)
        outputs.report(report, writing.part(0.6, 1))
        quality = analysis.quality
        return {
            "LOG_LOSS": quality.log_loss,
            "BASE_LOG_LOSS": quality.base_log_loss,
            "MACRO_RECALL": quality.macro_recall,
        }


def _advanced() -> Iterator[p.Parameter]:
    yield p.text(
        "SEVERE_CLASSES",
        "Classes that count as severe",
        "For districts and roads, with commas between them. By default those with names such as "
        "fatal or serious, or else the rarest. The report names them.",
    )
    only = "With either list of road fields set, only the chosen ones are used."
    yield p.fields("ROAD_CATEGORICAL", "Road factors: categories", only, of="ROADS")
    yield p.fields("ROAD_NUMERIC", "Road factors: numbers", only, of="ROADS")
    yield road_parameters.reach("has no road factors")
    yield p.choice(
        "RECIPE",
        "Recipe",
        "Calibrated gives probabilities that match how often each class occurs. SMOTE and "
        "undersampling is the published method, whose probabilities overstate rare classes.",
        ["Calibrated", "SMOTE and undersampling"],
    )
    yield p.flag(
        "SHIFT_BASE",
        "Set the base rates to these crashes' class shares",
        "Corrects the level of a resampled model, or of one from another region. It uses the "
        "severities being explained, so the scores flatter a little.",
    )
    yield p.flag(
        "TUNE",
        "Tune by cross-validation",
        "Tries nine depths and penalties within the training crashes. Much slower.",
    )
    yield p.flag(
        "COMPARE_MLP",
        "Compare with a neural network",
        "Adds a row for a multilayer perceptron to the report. It is not mapped or explained.",
    )
    yield p.seed()


def _outputs() -> Iterator[Definition]:
    yield p.features_output(
        "OUTPUT",
        "Explained crashes",
        "The crashes, each with its prediction and the SHAP values that explain it.",
        p.POINTS,
    )
    yield p.features_output(
        "DISTRICT_OUTPUT",
        "Severity by district",
        "Needs districts. Quality measures, observed against expected severity, and each factor "
        "value's mean effect.",
        p.POLYGONS,
        optional=True,
    )
    yield p.features_output(
        "ROAD_OUTPUT",
        "Leading factor by road",
        "Needs roads. The factor with the largest mean effect on each road's crashes.",
        p.LINES,
        optional=True,
    )
    yield p.features_output(
        "CELL_OUTPUT",
        "Confusion cells",
        "A table of mean SHAP values by district, observed class and predicted class.",
        p.ANY_TABLE,
        optional=True,
        by_default=False,
    )
    yield p.features_output(
        "EFFECT_OUTPUT",
        "Factor values by district",
        "Needs districts. A table of observed and expected severity, with intervals.",
        p.ANY_TABLE,
        optional=True,
        by_default=False,
    )
    saved = "The trees, fields, labels and recipe, for scoring other crashes later."
    yield p.file_output("MODEL_OUTPUT", "Model", saved, "JSON files (*.json)", True, False)
    yield from p.report_outputs()
    yield p.number_output("LOG_LOSS", "Log loss")
    yield p.number_output("BASE_LOG_LOSS", "Log loss of the class frequencies")
    yield p.number_output("MACRO_RECALL", "Macro recall")
