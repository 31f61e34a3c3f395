"""The parameters that the Bayesian tools share: the rows' areas, and the engine."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsWkbTypes

from ...roadrisk_qgis.models.errors import InputError
from . import parameters as p
from .base import Definition

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.area_rows import AreaRows
    from ...roadrisk_qgis.layers.reading import InputTable
    from ...roadrisk_qgis.models.arrays import Geometries
    from ...roadrisk_qgis.models.bayes.stan import Sampling
    from ...roadrisk_qgis.models.parsing import Column
    from ...roadrisk_qgis.models.progress import Progress
    from .job import Job


def period_parameter() -> Definition:
    help = "A date, a number, or a label such as 2019, 2019-Q1, 2019-01 or 2019-W05."
    return p.field("PERIOD", "Period", help, optional=True)


def area_parameters() -> Iterator[Definition]:
    yield p.field(
        "AREA_ID",
        "Area id",
        "The field that names each row's area. Letter case and leading zeros do not matter. "
        "By default, rows with the same polygon are one area.",
        optional=True,
    )
    yield p.layer(
        "AREAS",
        "Polygons of the areas",
        "For an input without geometry. Each row gets the polygon that has its area id.",
        p.POLYGONS,
        optional=True,
    )
    yield p.field(
        "AREAS_ID",
        "Area id of the polygons",
        "By default the field of the same name, or else the one field that holds all the ids.",
        of="AREAS",
        optional=True,
    )


def engine_parameters(draws: int = 1000) -> Sequence[p.Parameter]:
    return p.advanced(
        p.choice(
            "ENGINE",
            "Engine",
            "Built in takes seconds and needs no compiler. Stan samples the same model with NUTS, "
            "needs CmdStan, and compiles its program on first use.",
            ["Built in", "Stan"],
        ),
        p.integer("CHAINS", "Stan: chains", "Independent runs of the sampler.", 4, 2, 16),
        p.integer("WARMUP", "Stan: warm-up", "Tuning steps per chain.", 500, 20, 20_000),
        p.integer("SAMPLES", "Stan: draws", "Draws kept per chain.", draws, 20, 20_000),
        p.seed(),
    )


def read_sampling(job: "Job") -> "Sampling | None":
    """None for the built-in engine."""
    if not job.choice("ENGINE", [False, True]):
        return None
    from ...roadrisk_qgis.models.bayes.stan import Sampling, require_stan

    require_stan()
    chains, warmup, draws, seed = map(job.integer, ["CHAINS", "WARMUP", "SAMPLES", "SEED"])
    return Sampling(chains, warmup, draws, seed)


def read_area_rows(job: "Job", progress: "Progress", fields: Sequence[str]) -> "AreaRows":
    """INPUT with these fields and its area id, joined to AREAS if they were given."""
    from ...roadrisk_qgis.layers.area_rows import AreaRows
    from ...roadrisk_qgis.models.ids import group_areas, join_areas

    own_id = job.text("AREA_ID") or job.text("AREAS_ID")
    if not job.given("AREAS"):
        table = job.read_table("INPUT", progress, [*fields, own_id])
        return AreaRows(table, None, group_areas(table.columns[own_id]) if own_id else None, own_id)
    if not own_id:
        raise InputError("With AREAS, set AREA_ID: the field that names each row's area.")

    table = job.read_table("INPUT", progress.part(0, 0.2), fields)
    polygons = job.read_table("AREAS", progress.part(0.2, 0.3))
    their_id, waiting = job.text("AREAS_ID") or own_id, progress.held(0.3)
    if not _has(table, own_id) and _has(polygons, own_id):
        ids = job.read_table("AREAS", waiting, [their_id]).columns[their_id]
        own_id = _field_holding(job, ids, "INPUT", table, waiting)
    table = job.read_table("INPUT", progress.part(0.3, 0.5), [*fields, own_id])
    if not job.text("AREAS_ID") and not _has(polygons, their_id):
        their_id = _field_holding(job, table.columns[own_id], "AREAS", polygons, waiting)
    areas = job.read("AREAS", progress.part(0.5, 1), [their_id])
    area_of_row = join_areas(table.columns[own_id], areas.columns[their_id])
    return AreaRows(table, areas, area_of_row, own_id)


def read_polygons(job: "Job", rows: "AreaRows", progress: "Progress") -> "Geometries | None":
    """Each row's polygon, from AREAS or its own; None if there are none."""
    import numpy as np

    if rows.areas and rows.area_of_row is not None:
        return np.append(rows.areas.geometry, np.array([None]))[rows.area_of_row]
    if QgsWkbTypes.geometryType(rows.table.source.wkbType()) != Qgis.GeometryType.Polygon:
        return None
    return job.read("INPUT", progress).geometry


def _has(table: "InputTable", field: str) -> bool:
    return bool(table.source.fields().lookupField(field) >= 0)


def _field_holding(
    job: "Job", ids: "Column", name: str, table: "InputTable", progress: "Progress"
) -> str:
    from ...roadrisk_qgis.models.ids import matching_field

    # Any small whole numbers would match a row number or a count, so only text is searched.
    texts = [field.name() for field in table.source.fields() if not field.isNumeric()]
    candidates = job.read_table(name, progress, texts).columns
    found = matching_field(ids, candidates, of_areas=name == "AREAS")
    if found is None:
        raise InputError(
            f"No one field of {table.title} matches the area ids in {ids.title}. Set AREA_ID to "
            "the input's id field and AREAS_ID to that of the polygons. Its fields are: "
            f"{', '.join(table.source.fields().names())}."
        )
    job.note(f"The area ids are joined with the field '{found}' of {table.title}.")
    return found
