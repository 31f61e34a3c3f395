"""The report of a regression kriging."""

from ...roadrisk_qgis.models.kriging.empirical import EmpiricalVariogram
from ...roadrisk_qgis.models.kriging.engines import KrigingEngine
from ...roadrisk_qgis.models.kriging.predictor import Prediction
from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingFit
from ...roadrisk_qgis.models.kriging.surface import Surface
from ...roadrisk_qgis.models.kriging.validation import Signal
from ...roadrisk_qgis.palette import distance, number
from ...roadrisk_qgis.reports.document import Report, Section, Table
from ...roadrisk_qgis.reports.tables import features_table, measures_table
from .figures import leave_one_out_figure, surface_figure, variogram_figure
from .report_text import EVIDENCE, findings, kriging_summary, noise_text, trend_section

_ENGINES = {
    KrigingEngine.BUILT_IN: "The built-in engine kriged the map and the features.",
    KrigingEngine.PYKRIGE: (
        "The PyKrige engine kriged the map and the features, from all features in the fit. "
        "RoadRisk fitted the variogram, and made the leave-one-out check of the same model."
    ),
}


def regression_kriging_report(
    fit: KrigingFit, prediction: Prediction, surface: Surface, empirical: EmpiricalVariogram
) -> Report:
    name, sample, grid = fit.observations.name, fit.sample, surface.grid
    models = {c.predictor.variogram.model.label: c for c in fit.candidates}
    measures = {label: c.leave_one_out.measures() for label, c in models.items()}
    cells, engine = surface.cells_with_value, fit.settings.engine

    reach = (
        f", up to {distance(surface.max_distance)} from the data" if surface.max_distance else ""
    )
    variograms = {label: c.predictor.variogram for label, c in models.items()}
    columns = {label.capitalize(): values for label, values in measures.items()}
    sections = [
        Section(
            "Map",
            [
                surface_figure(surface, name, fit.threshold),
                f"{cells:,} cells of {distance(grid.cell_size)} have a value{reach}.",
                _ENGINES[engine],
            ],
        ),
        trend_section(fit, fit.coefficients),
        Section(
            "Spatial pattern",
            [
                variogram_figure(empirical, variograms, fit.variogram.model.label, sample.weighted),
                _variogram_table(fit),
                f"{EVIDENCE} {noise_text(fit.variogram, sample.weighted)}",
            ],
        ),
        Section(
            "Leave-one-out check",
            [
                "Each feature was predicted from the others, and compared with its own value.",
                measures_table(columns | {"Regression alone": fit.trend_alone.measures()}),
                leave_one_out_figure(fit.chosen.leave_one_out),
            ],
        ),
        Section("Data", [features_table(len(sample.rows), sample.left_out)]),
    ]
    summary = kriging_summary(fit, fit.signal, fit.coefficients, prediction) | {
        "engine": engine,
        "variogram": fit.variogram,
        "empirical_variogram": empirical,
        "leave_one_out": measures[fit.variogram.model.label],
        "candidates": [
            {
                "variogram": c.predictor.variogram,
                "fitted_by": c.fitted_by,
                "likelihood_gain": c.likelihood_gain,
                "leave_one_out": measures[label],
            }
            for label, c in models.items()
        ],
        "raster": {
            "columns": grid.columns,
            "rows": grid.rows,
            "cell_size": grid.cell_size,
            "cells_with_value": cells,
            "max_distance": surface.max_distance,
        },
    }
    alike = f"Features up to about {distance(fit.variogram.range)} apart are alike."
    headline, *finding = findings(fit, fit.signal, fit.chosen.leave_one_out, prediction, alike)
    caution = fit.signal is not Signal.CLEAR
    packages = ["numba", "pykrige"] if engine is KrigingEngine.PYKRIGE else ["numba"]
    return Report(f"Hotspots of {name}", headline, finding, caution, sections, summary, packages)


def _variogram_table(fit: KrigingFit) -> Table:
    rows = []
    for candidate in fit.candidates:
        variogram = candidate.predictor.variogram
        rows.append(
            [
                variogram.model.label.capitalize(),
                candidate.fitted_by,
                number(variogram.nugget),
                number(variogram.partial_sill),
                distance(variogram.range),
                f"{candidate.likelihood_gain:,.1f}",
            ]
        )
    header = ["Model", "Fitted by", "Nugget", "Partial sill", "Range", "Evidence"]
    chosen = [i for i, candidate in enumerate(fit.candidates) if candidate is fit.chosen]
    return Table(header, rows, text_columns=2, marked_rows=chosen)
