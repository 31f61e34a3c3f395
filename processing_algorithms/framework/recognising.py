"""Knowing our own fields in a layer that has lost its record, as an exported shapefile has."""

from collections.abc import Callable, Sequence

import pandas

from ...roadrisk_qgis.models.lineage import FieldNote, Role

_SHAPEFILE_NAME = 10
_COUNTED = {
    "crashes": Role.CRASH_COUNT,
    "subset": Role.CRASH_COUNT,
    "ratio": Role.FROM_CRASHES,
    "weighted": Role.WEIGHTED_TOTAL,
}
_OF_SEGMENTS = ("seg_id", "parent_id", "len_share")


def recognised_notes(
    names: Sequence[str], values_of: Callable[[str], pandas.Series]
) -> dict[str, FieldNote]:
    """By the runs of fields that countcrashes and segmentroads add. One name alone is no sign."""
    lowered = [name.lower() for name in names]
    notes: dict[str, FieldNote] = {}
    for first in range(len(names)):
        run = lowered[first : first + len(_COUNTED)]
        prefixes = (run[0][:length] for length in range(len(run[0])))
        if any(_are_counts(run, prefix) for prefix in prefixes):
            notes |= dict(zip(names[first:], map(FieldNote, _COUNTED.values()), strict=False))
        if tuple(lowered[first : first + len(_OF_SEGMENTS)]) == _OF_SEGMENTS:
            shares = pandas.to_numeric(values_of(names[first + 2]), errors="coerce")
            if (shares < 1 - 1e-6).any():
                for name in names[:first]:
                    notes[name] = FieldNote(notes.get(name, FieldNote()).role, copied=True)
    return notes


def _are_counts(run: Sequence[str], prefix: str) -> bool:
    whole = [prefix + name for name in _COUNTED]
    return run in (whole, [name[:_SHAPEFILE_NAME] for name in whole])
