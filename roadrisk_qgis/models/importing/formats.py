"""A format: where an agency's table keeps places and conditions, and what its codes mean.

Formats are JSON files. docs/importing.md specifies them.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...about import RESOURCES
from ..errors import InputError
from ..folding import caseless, unaccented, unpadded

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
STANDARD = {
    "severity": "Severity",
    "year": "Year",
    "month": "Month",
    "weekday": "Weekday",
    "hour": "Hour",
    "date": "Date",
    "surface": "Road surface",
    "light": "Light",
}
"""The fields that every import has, with their titles."""
LABELS = {
    "severity": ("fatal", "serious", "slight", "none"),
    "weekday": WEEKDAYS,
    "surface": ("dry", "wet", "wintry"),
    "light": ("day", "twilight", "dark"),
}
CALENDAR = ("year", "month", "day", "hour", "date")
_MAX_BYTES = 2**20


@dataclass(frozen=True)
class Position:
    """The pair of columns that hold a crash's x and y, and the values that mean unknown."""

    x: str
    y: str
    crs: str
    bounds: Sequence[float] | None = None
    """West, south, east and north, in `crs`."""
    placeholders: Sequence[float] = ()


@dataclass(frozen=True)
class Rule:
    """How one output field follows from the source's columns."""

    title: str
    column: str = ""
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each label's codes. Without labels or counts, the field is a number."""
    unknown: Sequence[str] = ()
    several: bool = False
    """A cell may list codes. The first label that has one of them wins."""
    counts: Mapping[str, str] = field(default_factory=dict)
    """The first label whose column of victims is above zero, and "none" if all are zero."""


@dataclass(frozen=True)
class Format:
    """An agency's table: how to recognise it, place its rows and label its codes."""

    name: str
    positions: Sequence[Position]
    rules: Mapping[str, Rule]
    recognise: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The column that each other name, folded, stands for."""
    text: Sequence[str] = ()
    missing: Sequence[str] = ()
    identity: Sequence[str] = ()
    day_comes_first: bool | None = None
    factors: Sequence[str] = ()
    outcomes: Sequence[str] = ()

    def key(self, column: str) -> str:
        """What all of a column's names and spellings share."""
        return self.renamed.get(folded(column), folded(column))

    def lacks(self, header: Sequence[str]) -> list[str]:
        """The columns without which this is not the format's header."""
        keys = set(map(self.key, header))
        pairs = [[c for c in (p.x, p.y) if self.key(c) not in keys] for p in self.positions]
        return min(pairs, key=len) + [c for c in self.recognise if self.key(c) not in keys]


def folded(text: str) -> str:
    """A name or code without its case, accents and spacing, and a whole number without padding."""
    return "".join(unaccented(caseless(unpadded(text))).replace("_", " ").split())


def shipped_formats() -> list[Format]:
    """The formats that come with the plugin, in the order of the tool's options."""
    return list(map(read_format, _shipped_files()))


def shipped_names() -> Iterator[str]:
    """QGIS aborts on an error while it lists a tool, so a damaged file stops only the run."""
    for path in _shipped_files():
        try:
            yield read_format(path).name
        except InputError:
            yield path.name


def _shipped_files() -> list[Path]:
    """In the order of their names, which is that of the tool's options."""
    return sorted((RESOURCES / "formats").glob("*.json"))


def read_format(path: Path) -> Format:
    """The format that a JSON file describes. One that is wrong stops the run."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError("it is larger than 1 MB")
        return parse_format(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"The format file {path.name} cannot be used: {error}.") from None


def parse_format(document: object) -> Format:
    """Raises ValueError, naming the entry that is wrong."""
    lists = ("recognise", "text", "missing", "identity", "factors", "outcomes")
    kinds = {"name": str, "positions": list, "fields": dict, "renamed": dict, "dates": str}
    kinds |= {"notes": str} | dict.fromkeys(lists, list)
    given = _entries(document, "the format", kinds, "name", "positions")
    rules = {name: _rule(name, entry) for name, entry in given.get("fields", {}).items()}
    orders = {None: None, "day first": True, "month first": False}
    if given.get("dates") not in orders:
        raise ValueError("'dates' must be 'day first' or 'month first'")
    if not given["positions"]:
        raise ValueError("'positions' is empty")
    recognise, text, missing, identity, factors, outcomes = (
        _texts(given.get(name, []), name) for name in lists
    )
    for name in factors:
        if name not in {*rules, *STANDARD} - {"severity", "date", "day", *outcomes}:
            raise ValueError(f"'factors' lists '{name}', which is an outcome, a date or no field")
    renamed = {
        folded(other): folded(name)
        for name, others in given.get("renamed", {}).items()
        for other in _texts(others, name)
    }
    positions = [_position(entry) for entry in given["positions"]]
    return Format(
        given["name"],
        positions,
        rules,
        recognise,
        renamed,
        text,
        missing,
        identity,
        orders[given.get("dates")],
        factors,
        outcomes,
    )


def _position(entry: object) -> Position:
    kinds = {"x": str, "y": str, "crs": str, "bounds": list, "placeholders": list}
    position = Position(**_entries(entry, "a position", kinds, "x", "y", "crs"))
    box = [0, 0, 1, 1] if position.bounds is None else position.bounds
    if not all(isinstance(value, int | float) for value in (*box, *position.placeholders)):
        raise ValueError("'bounds' and 'placeholders' must hold numbers")
    if len(box) != 4 or box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("'bounds' must be west, south, east, north")
    return position


def _rule(name: str, entry: object) -> Rule:
    what = f"the field '{name}'"
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"{what} may have only lower-case letters, digits and _ in its name")
    kinds: dict[str, type] = {"column": str, "unknown": list}
    if name not in CALENDAR:
        kinds |= {"title": str, "labels": dict, "several": bool}
    if name == "severity":
        kinds["counts"] = dict
    given = _entries(entry, what, kinds)
    if ("column" in given) == ("counts" in given):
        other = " or else 'counts'" if name == "severity" else ""
        raise ValueError(f"{what} needs 'column'{other}")
    labels = {label: _texts(codes, label) for label, codes in given.get("labels", {}).items()}
    counts = {label: str(column) for label, column in given.get("counts", {}).items()}
    unknown = _texts(given.get("unknown", []), "unknown")
    if name in LABELS:
        if strange := [label for label in (*labels, *counts) if label not in LABELS[name]]:
            raise ValueError(f"{what} has no label '{strange[0]}', only {', '.join(LABELS[name])}")
        labels = {label: labels.get(label, []) for label in LABELS[name]}
        counts = {label: counts[label] for label in LABELS[name] if label in counts}
    codes = [code for own in (*labels.values(), unknown) for code in set(map(folded, own))]
    if twice := [code for code in codes if codes.count(code) > 1]:
        raise ValueError(f"{what} gives the code '{twice[0]}' two meanings")
    title = given.get("title", STANDARD.get(name, name.replace("_", " ").capitalize()))
    several = given.get("several", False)
    return Rule(title, given.get("column", ""), labels, unknown, several, counts)


def _entries(value: object, what: str, kinds: Mapping[str, type], *needed: str) -> dict[str, Any]:
    words = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object, in braces")
    for key, entry in value.items():
        if key not in kinds:
            raise ValueError(f"{what} has '{key}', which is not one of {', '.join(kinds)}")
        if not isinstance(entry, kinds[key]):
            raise ValueError(f"'{key}' of {what} must be {words[kinds[key]]}")
    if absent := [key for key in needed if key not in value]:
        raise ValueError(f"{what} lacks '{absent[0]}'")
    return value


def _texts(value: object, what: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(v, str | int | float) for v in value):
        raise ValueError(f"'{what}' must be a list of names or codes")
    return [str(item) for item in value]
