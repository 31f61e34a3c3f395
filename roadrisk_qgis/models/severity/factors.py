"""The fields that may explain severity: their values as numbers, in groups and in words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, Labels
from ..clock import hours, months
from ..errors import InputError
from ..ids import plain_id
from ..limits import MAX_FACTOR_CATEGORIES
from ..parsing import Column

UNKNOWN = "unknown"
Values = NDArray[np.float32]
"""A category's index, a number, an hour or a month; NaN if missing or never seen in training."""

_FEW_NUMBERS = 8
_LARGEST = 1e38
_HOUR_EDGES = (6, 10, 15, 19)
_HOUR_GROUPS = ("0–6 h", "6–10 h", "10–15 h", "15–19 h", "19–24 h")
_MONTH_GROUPS = ("Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov")
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Kind(Enum):
    """How a factor's values are read. Hours and months go round in a circle."""

    CATEGORY = "category"
    NUMBER = "number"
    HOUR = "hour"
    MONTH = "month"


_PERIODS = {Kind.HOUR: 24, Kind.MONTH: 12}


@dataclass(frozen=True)
class Coded:
    """A field's values, and the words that its layer has for the field and for its codes."""

    column: Column
    alias: str = ""
    words: Mapping[str, str] = field(default_factory=dict)

    def labels_of(self, levels: Sequence[str], fallback: Sequence[str]) -> tuple[str, ...]:
        """Each level's word in the value map, or else its `fallback`."""
        words = {canonical(code): word for code, word in self.words.items()}
        return tuple(words.get(canonical(a), b) for a, b in zip(levels, fallback, strict=True))


@dataclass(frozen=True)
class Factor:
    """A field that may explain severity, with what training learnt of its values."""

    name: str
    """Unique among a model's factors."""
    field: str
    kind: Kind
    of_road: bool = False
    title: str = ""
    levels: tuple[str, ...] = ()
    """The categories seen in training, or the values of a number that has only a few."""
    labels: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()
    """Where any other number is cut into groups for summaries. The trees see it whole."""

    def learn(self, coded: Coded, rows: Bools) -> "Factor":
        """This factor with the levels or groups of the training `rows`."""
        levels, edges = tuple[str, ...](), tuple[float, ...]()
        if self.kind is Kind.CATEGORY:
            levels = tuple(level_counts(coded.column.labels()[rows]))
            if len(levels) > MAX_FACTOR_CATEGORIES:
                raise InputError(
                    f"{coded.column.title} has {len(levels):,} different values, and the limit "
                    f"is {MAX_FACTOR_CATEGORIES}. Names, ids and descriptions are not factors, "
                    "and may give the severity away. Leave it out, group its values, or choose it "
                    "as a number."
                )
            empty = not levels
        else:
            known = self.encode(coded.column)[rows]
            known = known[~np.isnan(known)]
            empty, distinct = not len(known), np.unique(known)
            if self.kind is Kind.NUMBER and len(distinct) <= _FEW_NUMBERS:
                levels = tuple(map(_written, distinct))
            elif self.kind is Kind.NUMBER:
                cuts = np.quantile(known, [0.25, 0.5, 0.75], method="higher")
                cuts = np.unique([distinct[0], *np.maximum(cuts, distinct[1])]).astype(float)
                decimals = 1 - int(np.floor(np.log10(np.diff(cuts).min())))
                edges = tuple(round(cut, decimals) for cut in cuts[1:].tolist())
        if empty:
            raise InputError(f"{coded.column.title} is empty for every training crash.")
        return replace(self, levels=levels, labels=levels, edges=edges).worded(coded)

    def worded(self, coded: Coded) -> "Factor":
        """This factor with the field's alias as its title, and its value map as its labels."""
        title = coded.alias or self.title or self.name
        return replace(self, title=title, labels=coded.labels_of(self.levels, self.labels))

    def encode(self, column: Column) -> Values:
        """The field as numbers: a category's place in `levels`, a quantity, an hour or a month."""
        if self.kind is Kind.CATEGORY:
            codes = level_codes(column.labels(), self.levels)
            return np.where(codes < 0, np.nan, codes).astype(np.float32)
        read = {Kind.NUMBER: Column.numbers, Kind.HOUR: hours, Kind.MONTH: months}[self.kind]
        return np.clip(read(column), -_LARGEST, _LARGEST).astype(np.float32)

    @property
    def group_labels(self) -> list[str]:
        """The groups by which summaries go. The last is for missing and unseen values."""
        named: Sequence[str] = self.labels
        if self.kind in _PERIODS:
            named = _HOUR_GROUPS if self.kind is Kind.HOUR else _MONTH_GROUPS
        elif self.edges:
            ends = [_written(edge) for edge in self.edges]
            between = [f"{low} to {high}" for low, high in pairwise(ends)]
            named = [f"under {ends[0]}", *between, f"{ends[-1]} or more"]
        return [*named, UNKNOWN]

    def groups(self, values: Values) -> Ints:
        """Each value's place in `group_labels`."""
        known, filled = ~np.isnan(values), np.nan_to_num(values)
        groups: Values | Ints
        if self.kind is Kind.CATEGORY:
            groups = filled
        elif self.kind is Kind.MONTH:
            groups = filled % 12 // 3
        elif self.kind is Kind.HOUR or self.edges:
            groups = np.digitize(filled, np.array(self.edges or _HOUR_EDGES, dtype=np.float32))
        else:
            levels = np.array(self.levels, dtype=np.float32)
            groups = np.minimum(np.searchsorted(levels, filled), len(levels) - 1)
            known &= levels[groups] == filled
        return np.where(known, groups, len(self.group_labels) - 1).astype(np.int64)

    def in_words(self, value: float) -> str:
        """One encoded value as a reader would write it."""
        if np.isnan(value):
            return UNKNOWN
        if self.kind is Kind.CATEGORY:
            return self.labels[int(value)]
        if self.kind is Kind.MONTH:
            return _MONTH_NAMES[int(value) - 1]
        if self.kind is Kind.HOUR:
            return "{:02}:{:02}".format(*divmod(round(value * 60), 60))
        text = _written(value)
        return self.labels[self.levels.index(text)] if text in self.levels else text


@dataclass(frozen=True)
class Encoding:
    """The columns that the trees see: sine and cosine for times; categories whole or one-hot."""

    factors: Sequence[Factor]
    one_hot: bool

    @property
    def owners(self) -> Ints:
        """Each column's factor."""
        widths = [self._width(factor) for factor in self.factors]
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def types(self) -> list[str]:
        """Each column's type in XGBoost's terms: categorical (c) or quantitative (q)."""
        whole = [f.kind is Kind.CATEGORY and not self.one_hot for f in self.factors]
        return ["c" if whole[owner] else "q" for owner in self.owners]

    def matrix(self, values: Values) -> Values:
        """A row per crash. A time t with period T becomes sin and cos of 2 pi t / T."""
        columns = []
        for factor, column in zip(self.factors, values.T, strict=True):
            if factor.kind in _PERIODS:
                angle: Floats = column.astype(float) * 2 * np.pi / _PERIODS[factor.kind]
                # Rounded, so that the last bit of a machine's sine cannot change a branch.
                columns += [np.sin(angle).round(6), np.cos(angle).round(6)]
            elif factor.kind is Kind.CATEGORY and self.one_hot:
                columns += [column == level for level in range(len(factor.levels))]
            else:
                columns.append(column)
        return np.stack(columns, axis=1, dtype=np.float32)

    def _width(self, factor: Factor) -> int:
        if self.one_hot and factor.kind is Kind.CATEGORY:
            return len(factor.levels)
        return 2 if factor.kind in _PERIODS else 1


def canonical(text: str) -> str:
    """One spelling for Wet and WET, and for 1, 01, 1.0 and true."""
    text = plain_id(text)
    whole = re.fullmatch(r"(-?)0*(\d+)(?:[.,]0+)?", text)
    return whole[1] + whole[2] if whole else {"true": "1", "false": "0"}.get(text, text)


def level_counts(labels: Labels) -> dict[str, int]:
    """The distinct labels in natural order, each in its commonest spelling, and their counts."""
    spellings = Counter(filter(None, labels.tolist()))
    spelt: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text in sorted(spellings, key=lambda text: (-spellings[text], text)):
        counts[spelt.setdefault(canonical(text), text)] += spellings[text]
    return {spelt[key]: counts[spelt[key]] for key in sorted(spelt, key=natural_order)}


def level_codes(labels: Labels, levels: Sequence[str]) -> Ints:
    """Each label's place in `levels`; -1 if it is missing or not among them."""
    index = {canonical(level): code for code, level in enumerate(levels)}
    texts = labels.tolist()
    code_of = {text: index.get(canonical(text), -1) if text else -1 for text in set(texts)}
    return np.fromiter(map(code_of.__getitem__, texts), np.int64, len(texts))


def natural_order(text: str) -> tuple[bool, float, str]:
    """Numbers by size, then words."""
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", text) is not None
    return not is_number, float(text) if is_number else 0.0, text


def _written(value: float) -> str:
    return str(np.format_float_positional(np.float32(value), trim="-"))
