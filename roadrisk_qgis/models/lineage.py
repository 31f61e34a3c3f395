"""What a result is: where it came from, what was counted and left out, and what each field means.

Standard library only, because the tools declare their fields when the plugin starts.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import Enum
from typing import Any

from .errors import InputError

VERSION = 1
SELECTED = "they were selected"
_COPIED = "Copied whole from the feature that was cut"
_UNIT = "Unit: "
_BETWEEN = " | "
_OF_ALL = ", before the features were narrowed down"


class Role(Enum):
    """What a field is, to a later tool. The values are stored, and stand in field comments."""

    OTHER = ""
    CRASH_COUNT = "Crash count"
    VICTIM_COUNT = "Victim count"
    WEIGHTED_TOTAL = "Weighted total of crashes"
    FROM_CRASHES = "Worked out from crashes"
    MODEL_OUTCOME = "Outcome of a RoadRisk model"
    CRASH_OUTCOME = "Outcome: not a severity factor"
    CATEGORY_FACTOR = "Safe severity factor (category)"
    NUMBER_FACTOR = "Safe severity factor (number)"
    HOUR_FACTOR = "Safe severity factor (hour)"
    MONTH_FACTOR = "Safe severity factor (month)"

    @property
    def is_outcome(self) -> bool:
        """Whether it depends on the crashes, so that it must not be used to explain them."""
        return self is not Role.OTHER and not self.name.endswith("_FACTOR")


@dataclass(frozen=True)
class Loss:
    """`count` of `total` things, such as crashes, that a step could not use."""

    count: int
    total: int
    reason: str
    things: str = "crashes"


@dataclass(frozen=True)
class Account:
    """Which crashes a count, or a layer of crashes, stands for."""

    sources: tuple[str, ...]
    """Names of layers or files, and never a path or a connection."""
    filters: tuple[str, ...] = ()
    """Conditions in words, all of which the crashes meet."""
    years: tuple[int, ...] = ()
    duration: float | None = None
    """In years, if it is certain."""
    match_distance: float | None = None
    losses: tuple[Loss, ...] = ()
    subset: str = ""
    """For a share: the condition, in words, of the crashes that it is the share of."""
    weight: str = ""
    """For a weighted total: what each crash counts for."""

    def where(self, condition: str) -> "Account":
        """The same crashes, narrowed by one more condition."""
        return replace(self, filters=tuple(dict.fromkeys(filter(None, (*self.filters, condition)))))

    def on_features(self, conditions: Sequence[str]) -> "Account":
        """Only the crashes on some of the features. The losses were those of all of them."""
        losses = tuple(
            replace(loss, reason=loss.reason.removesuffix(_OF_ALL) + _OF_ALL)
            for loss in self.losses
        )
        return replace(self.where(f"they are on {features_where(conditions)}"), losses=losses)

    def less(self, lost: Mapping[str, int], total: int, things: str = "crashes") -> "Account":
        """With the numbers that a step left out, by reason, of the `total` that it was given."""
        new = (Loss(int(n), int(total), reason, things) for reason, n in lost.items() if n)
        return replace(self, losses=(*self.losses, *new))


@dataclass(frozen=True)
class FieldNote:
    """What is known of one field."""

    role: Role = Role.OTHER
    unit: str = ""
    copied: bool = False
    """Whether each piece of a cut feature has its parent's value, such as the parent's total."""
    account: Account | None = None
    total: float | None = None
    """The sum of its values, by which a later tool knows that the account still holds."""

    def in_comment(self, comment: str) -> str:
        """A field's comment with this note in place of any earlier one, but for the account."""
        own = [part for part in comment.split(_BETWEEN) if not _is_ours(part)]
        ours = [self.role.value, self.unit and _UNIT + self.unit, _COPIED if self.copied else ""]
        return _BETWEEN.join(filter(None, [*own, *ours]))

    @classmethod
    def of_comment(cls, comment: str) -> "FieldNote":
        """The reverse of `in_comment`. QGIS's own tools keep comments, and lose the record."""
        parts = comment.split(_BETWEEN)
        role = next((role for role in Role if role.value and role.value in parts), Role.OTHER)
        unit = next((part.removeprefix(_UNIT) for part in parts if part.startswith(_UNIT)), "")
        return cls(role, unit, _COPIED in parts)


@dataclass(frozen=True)
class Lineage:
    """The record that each output carries."""

    sources: tuple[str, ...] = ()
    """All that went into the layer, through every step."""
    rows: Account | None = None
    """If each feature is a crash."""
    fields: Mapping[str, FieldNote] = field(default_factory=dict)
    features: int | None = None
    """How many it had when it was written."""
    conditions: tuple[str, ...] = ()
    """In words, an input's own filter and selection. They are not stored."""

    def to_json(self) -> str:
        """The stored form. An account that many fields share stands once."""
        known = [self.rows, *(note.account for note in self.fields.values())]
        accounts = list(dict.fromkeys(filter(None, known)))

        def place(account: Account | None) -> int | None:
            return accounts.index(account) if account else None

        fields = {
            name: {**vars(note), "role": note.role.value, "account": place(note.account)}
            for name, note in self.fields.items()
            if note != FieldNote()
        }
        record = {
            "version": VERSION,
            "sources": self.sources,
            "features": self.features,
            "rows": place(self.rows),
            "accounts": list(map(asdict, accounts)),
            "fields": fields,
        }
        return json.dumps(record)

    @classmethod
    def from_json(cls, text: str) -> "Lineage":
        """Raises `InputError` for a record that is damaged, or from a later release."""
        try:
            record = json.loads(text)
            if record["version"] != VERSION:
                raise InputError("it was written by a later RoadRisk")
            accounts = {None: None} | dict(enumerate(map(_account, record["accounts"])))
            fields = {
                name: FieldNote(
                    Role(n["role"]),
                    str(n["unit"]),
                    n["copied"],
                    accounts[n["account"]],
                    None if n.get("total") is None else float(n["total"]),
                )
                for name, n in record["fields"].items()
            }
            sources = tuple(map(str, record["sources"]))
            return cls(sources, accounts[record["rows"]], fields, record["features"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError("it is damaged") from None


def features_where(conditions: Sequence[str]) -> str:
    """Some of a layer's features, in words."""
    which = "the selected features" if SELECTED in conditions else "the features"
    others = [one for one in conditions if one != SELECTED]
    return f"{which} where {all_of(others)}" if others else which


def all_of(conditions: Sequence[str]) -> str:
    """Conditions in words as one, with brackets where it would be misread."""
    several = len(conditions) > 1
    return " and ".join(f"({one})" if several and " or " in one else one for one in conditions)


def _account(stored: dict[str, Any]) -> Account:
    losses = (
        Loss(int(one["count"]), int(one["total"]), str(one["reason"]), str(one["things"]))
        for one in stored["losses"]
    )
    return Account(
        tuple(map(str, stored["sources"])),
        tuple(map(str, stored["filters"])),
        tuple(map(int, stored["years"])),
        stored["duration"] and float(stored["duration"]),
        stored["match_distance"] and float(stored["match_distance"]),
        tuple(losses),
        str(stored["subset"]),
        str(stored["weight"]),
    )


def _is_ours(part: str) -> bool:
    return part == _COPIED or part.startswith(_UNIT) or part in {role.value for role in Role}
