"""Keeping the fields that lineage shows to be outcomes out of the severity factors."""

from collections.abc import Sequence

from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.importing.roles import roles
from ...roadrisk_qgis.models.lineage import Role
from ...roadrisk_qgis.models.severity.factors import Factor, Kind
from ..framework.job import Job

SAFE_KINDS = {
    Role.CATEGORY_FACTOR: Kind.CATEGORY,
    Role.NUMBER_FACTOR: Kind.NUMBER,
    Role.HOUR_FACTOR: Kind.HOUR,
    Role.MONTH_FACTOR: Kind.MONTH,
}
_OUTCOMES = {
    Role.CRASH_COUNT: "a count of crashes",
    Role.VICTIM_COUNT: "a count of victims",
    Role.WEIGHTED_TOTAL: "a weighted total of crashes",
    Role.MODEL_OUTCOME: "a RoadRisk model's estimate from crashes",
    Role.CRASH_OUTCOME: "part of a crash's outcome",
}


def roles_of(job: Job, layer: str) -> dict[str, Role]:
    """Each field's role in the layer that the parameter `layer` names."""
    known = {name: note.role for name, note in job.lineage(layer).fields.items()}
    if any(role in SAFE_KINDS or role is Role.CRASH_OUTCOME for role in known.values()):
        return known
    # An import to a shapefile by an earlier release: only its columns show its format.
    by_format = {name: Role(role) for name, role in roles(dict.fromkeys(known, "")).items()}
    return known | by_format | {name: role for name, role in known.items() if role.is_outcome}


def what_it_is(outcome: Role) -> str:
    return _OUTCOMES.get(outcome, "worked out from crashes")


def outcomes_among(job: Job, factors: Sequence[Factor]) -> list[str]:
    """A clause for each factor that is an outcome in any layer that it is read from."""
    found = []
    for layer in filter(job.given, ("INPUT", "TRAINING", "ROADS")):
        role_of = {name.lower(): role for name, role in roles_of(job, layer).items()}
        for factor in factors:
            role = role_of.get(factor.field.lower(), Role.OTHER)
            if not role.is_outcome or factor.of_road != (layer == "ROADS"):
                continue
            if role is Role.CRASH_OUTCOME:
                found.append(f"the format of {layer} lists {factor.field} as {what_it_is(role)}")
            else:
                found.append(f"'{factor.field}' of {layer} is {what_it_is(role)}")
    return found


def refuse_outcomes(job: Job, factors: Sequence[Factor]) -> None:
    if outcomes := outcomes_among(job, factors):
        raise InputError(
            f"A factor would give the severity away: {'; '.join(outcomes)}. The model would seem "
            "to explain the crashes by what was made from them. Choose only circumstances; for "
            "imported crashes, choose none to get their format's safe factors."
        )
