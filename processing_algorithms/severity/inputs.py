"""Reading the parameters and layers of severityshap. Imported only when the tool runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...roadrisk_qgis.layers.overlap import require_overlap
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.limits import MAX_FACTORS
from ...roadrisk_qgis.models.places import midpoints
from ...roadrisk_qgis.models.progress import Progress, in_background
from ...roadrisk_qgis.models.severity.analysis import SeveritySettings
from ...roadrisk_qgis.models.severity.districts import Districts
from ...roadrisk_qgis.models.severity.factors import Factor, Kind
from ...roadrisk_qgis.models.severity.model import Recipe, SeverityModel
from ...roadrisk_qgis.models.severity.model_file import read_model
from ...roadrisk_qgis.models.severity.road_fields import usable_road_fields
from ..framework.job import Job
from . import reading
from .outcomes import SAFE_KINDS, outcomes_among, refuse_outcomes, roles_of, what_it_is

_OWN = {
    "CATEGORICAL": Kind.CATEGORY,
    "NUMERIC": Kind.NUMBER,
    "HOUR": Kind.HOUR,
    "MONTH": Kind.MONTH,
}
_OF_ROADS = {"ROAD_CATEGORICAL": Kind.CATEGORY, "ROAD_NUMERIC": Kind.NUMBER}


@dataclass(frozen=True)
class Inputs:
    crashes: reading.CrashLayer
    factors: Sequence[Factor]
    training: reading.CrashLayer | None
    model: SeverityModel | None
    roads: InputLayer | None
    polygons: InputLayer | None
    districts: Districts | None
    counts: dict[str, int]


def settings_of(job: Job) -> SeveritySettings:
    return SeveritySettings(
        recipe=job.choice("RECIPE", list(Recipe)),
        tune=job.flag("TUNE"),
        compare=job.flag("COMPARE_MLP"),
        shift_base=job.flag("SHIFT_BASE"),
        severe=job.text("SEVERE_CLASSES"),
        seed=job.integer("SEED"),
    )


def read_inputs(job: Job, progress: Progress) -> Inputs:
    severity, reach, factors = job.text("SEVERITY"), job.number("MAX_DISTANCE"), _chosen(job)
    model = _stored_model(job, factors) if job.given("MODEL") else None
    if model:
        factors = list(model.factors)
        for outcome in outcomes_among(job, factors):
            job.warn(f"MODEL uses a factor that may give the severity away: {outcome}.")
    else:
        refuse_outcomes(job, factors)
        factors = factors or _safe_factors(job, progress.held())
    if any(factor.of_road for factor in factors) and not job.given("ROADS"):
        names = ", ".join(factor.field for factor in factors if factor.of_road)
        raise InputError(f"The road factors {names} need the layer ROADS.")
    if not job.given("ROADS"):
        _check_count(factors)
    own = [severity, *(factor.field for factor in factors if not factor.of_road)]
    try:
        layer = job.read("INPUT", progress.part(0, 0.4), own, dated=True)
    except InputError as error:
        needs = f" MODEL needs the fields {', '.join(own[1:]) or 'of the roads alone'}."
        raise InputError(f"{error}{needs if model else ''}") from None

    roads = None
    if job.given("ROADS"):
        step, fields = progress.part(0.4, 0.5), [f.field for f in factors if f.of_road]
        automatic = not model and not fields
        if automatic:
            fields = job.fields_of("ROADS").names()
        roads = job.read("ROADS", step, fields, frame=layer.frame)
        require_overlap(roads, layer, reach)
        factors = _with_road_factors(job, roads, factors, step.held(1)) if automatic else factors
        _check_count(factors)
    crashes = reading.read_crashes(layer, severity, factors, roads, reach, progress.part(0.5, 0.6))
    counts, training, polygons, districts = {}, None, None, None
    if crashes.road is not None:
        counts[f"Scored with no road within {reach:g} m"] = int((crashes.road < 0).sum())
    if job.given("TRAINING"):
        other = job.read("TRAINING", progress.part(0.6, 0.8), own, frame=layer.frame, dated=True)
        near = roads if any(factor.of_road for factor in factors) else None
        step = progress.part(0.8, 0.9)
        training = reading.read_crashes(other, severity, factors, near, reach, step)
    if job.given("DISTRICTS"):
        polygons, districts = _districts(job, crashes, progress.part(0.9, 1))
        counts["In no district"] = int((districts.of_crash < 0).sum())
    counts = {reason: count for reason, count in counts.items() if count}
    return Inputs(crashes, factors, training, model, roads, polygons, districts, counts)


def _chosen(job: Job) -> list[Factor]:
    factors: list[Factor] = []
    for parameter, kind in (_OWN | _OF_ROADS).items():
        of_road = parameter in _OF_ROADS
        for field in job.fields(parameter):
            if not of_road and field.lower() == job.text("SEVERITY").lower():
                raise InputError(f"'{field}' is the severity itself. Take it out of {parameter}.")
            if any((f.field.lower(), f.of_road) == (field.lower(), of_road) for f in factors):
                raise InputError(f"'{field}' is chosen as a factor twice. Choose it once.")
            factors.append(
                reading.road_factor(field, kind, factors) if of_road else Factor(field, field, kind)
            )
    return factors


def _safe_factors(job: Job, progress: Progress) -> list[Factor]:
    """Those that the format of an imported layer lists."""
    safe = {
        name: SAFE_KINDS[role]
        for name, role in roles_of(job, "INPUT").items()
        if role in SAFE_KINDS and name.lower() != job.text("SEVERITY").lower()
    }
    if not safe:
        return []
    # A factor must vary among the crashes that train the model.
    learning = "TRAINING" if job.given("TRAINING") else "INPUT"
    shared = [name for name in safe if job.fields_of(learning).lookupField(name) >= 0]
    columns = job.read_table(learning, progress, shared).columns
    varying = [name for name in shared if len(set(columns[name].values) - {None, ""}) > 1]
    job.note(f"Safe factors of the crashes' format: {', '.join(varying) or 'none that vary'}.")
    return [Factor(name, name, safe[name]) for name in varying]


def _stored_model(job: Job, chosen: Sequence[Factor]) -> SeverityModel:
    for name in ("TRAINING", "TUNE", "COMPARE_MLP"):
        if job.given(name) if name == "TRAINING" else job.flag(name):
            raise InputError(f"A saved MODEL is not trained again. Leave out either it or {name}.")
    model = read_model(Path(job.text("MODEL")))
    known = {(factor.field.lower(), factor.kind, factor.of_road) for factor in model.factors}
    for factor in chosen:
        if (factor.field.lower(), factor.kind, factor.of_road) not in known:
            listed = ", ".join(f"{f.field} ({f.kind.value})" for f in model.factors)
            raise InputError(
                f"MODEL has no factor {factor.field} ({factor.kind.value}). Leave the factors "
                f"empty to use its own: {listed}."
            )
    return model


def _check_count(factors: Sequence[Factor]) -> None:
    if not factors:
        raise InputError(
            "Choose the factors that may explain severity, in CATEGORICAL, NUMERIC, HOUR or MONTH. "
            "Pick circumstances, such as the kind of collision, light and road users, and nothing "
            "that records the outcome, such as counts of victims."
        )
    if len(factors) > MAX_FACTORS:
        raise InputError(
            f"There are {len(factors)} factors, and the limit is {MAX_FACTORS}. Choose fewer; for "
            "roads, in ROAD_CATEGORICAL and ROAD_NUMERIC."
        )


def _with_road_factors(
    job: Job, roads: InputLayer, factors: Sequence[Factor], progress: Progress
) -> list[Factor]:
    roles = roles_of(job, "ROADS")
    outcomes = {name: what_it_is(role) for name, role in roles.items() if role.is_outcome}
    fields = {name: reading.coded(roads, name) for name in roads.columns if name not in outcomes}
    places = in_background(lambda: midpoints(roads.geometry), progress)
    usable, passed_over = usable_road_fields(fields, places, progress)
    factors = list(factors)
    for field, kind in usable.items():
        factors.append(reading.road_factor(field, kind, factors))
    job.note(f"Road fields used as factors: {', '.join(usable) or 'none'}.")
    if passed_over := outcomes | passed_over:
        reasons = ", ".join(f"{field} ({why})" for field, why in passed_over.items())
        job.note(f"Road fields not used: {reasons}.")
    return factors


def _districts(
    job: Job, crashes: reading.CrashLayer, progress: Progress
) -> tuple[InputLayer, Districts]:
    field = job.text("DISTRICT_ID")
    polygons = job.read("DISTRICTS", progress.part(0, 0.5), [field], frame=crashes.layer.frame)
    require_overlap(polygons, crashes.layer)
    names = np.array([f"feature {number}" for number in polygons.ids], dtype=object)
    if field:
        given = polygons.columns[field].labels()
        names = np.where(given.astype(bool), given, names)
    step = progress.part(0.5, 1)
    return polygons, Districts.locate(names, polygons.geometry, crashes.places, step)
