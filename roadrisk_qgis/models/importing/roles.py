"""Which fields of an imported layer may explain severity, and which give it away.

The import says so in the fields' comments. Where a file cannot keep comments, the source's
columns still show a shipped format.
"""

from collections.abc import Mapping, Sequence

from ..lineage import FieldNote, Role
from .formats import STANDARD, Format, folded, shipped_formats

_FACTORS = {
    "category": Role.CATEGORY_FACTOR,
    "number": Role.NUMBER_FACTOR,
    "hour": Role.HOUR_FACTOR,
    "month": Role.MONTH_FACTOR,
}
OUTCOME = Role.CRASH_OUTCOME.value
FACTOR = {kind: role.value for kind, role in _FACTORS.items()}
_SHAPEFILE_NAME = 10


def listed_roles(format: Format, names: Sequence[str]) -> dict[str, Role]:
    """The roles of those of a layer's fields that the format lists as outcomes or safe factors."""
    outcomes = {"severity", *map(format.key, format.outcomes)}
    found = {name: Role.CRASH_OUTCOME for name in names if format.key(name) in outcomes}
    for name in format.factors:
        if name in names:
            labelled = name in format.rules and format.rules[name].labels
            kind = "category" if labelled or name == "weekday" else "number"
            found[name] = _FACTORS[name if name in ("hour", "month") else kind]
    return found


def roles(stored: Mapping[str, str]) -> dict[str, str]:
    """From each field's stored comment: its `OUTCOME` or `FACTOR`, if it has one."""
    noted = {name: FieldNote.of_comment(text).role.value for name, text in stored.items()}
    known = {name: text for name, text in noted.items() if text in (OUTCOME, *FACTOR.values())}
    if known or not set(STANDARD) <= set(stored):
        return known
    short = {folded(name[:_SHAPEFILE_NAME]) for name in stored}
    for format in shipped_formats():
        names = [*format.recognise, *format.renamed]
        present = {format.key(name) for name in names if folded(name[:_SHAPEFILE_NAME]) in short}
        if present >= set(map(format.key, format.recognise)):
            return {name: role.value for name, role in listed_roles(format, list(stored)).items()}
    return {}
