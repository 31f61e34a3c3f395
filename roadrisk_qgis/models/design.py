"""The design matrix: numeric, logarithmic and categorical covariates as regression columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from .arrays import Bools, Floats, Ints, Labels
from .errors import InputError
from .limits import MAX_COVARIATE_CLASSES


class Transform(Enum):
    """The scale on which a number's coefficient is stated. Only log1p changes the model's shape."""

    NONE = "none"
    Z_SCORE = "z-score"
    LOG1P = "log1p"
    MIN_MAX = "min-max"


@dataclass(frozen=True)
class Covariate:
    """A value per row: numbers with NaN, or class labels with None."""

    name: str
    values: Floats | Labels
    log: bool = False
    transform: Transform = Transform.NONE

    @classmethod
    def automatic(cls, name: str, values: Floats | Labels) -> "Covariate":
        """A logarithm for amounts with a long upper tail that it shortens, else a z-score."""
        if values.dtype == object:
            return cls(name, values)
        known = np.asarray(values, dtype=float)
        known = known[np.isfinite(known)]
        if len(np.unique(known)) > 5 and known.min() >= 0 and _skewness(known) > 1:
            # ln gives the same model in any unit, but only log1p takes zeros.
            positive = bool(known.min() > 0)
            logged = np.log(known) if positive else np.log1p(known)
            if abs(_skewness(logged)) < 0.75 * _skewness(known):
                return cls(name, values, positive, Transform.NONE if positive else Transform.LOG1P)
        return cls(name, values, transform=Transform.Z_SCORE)

    @property
    def label(self) -> str:
        """Its name as it enters the model, such as ln(aadt)."""
        if self.transform is Transform.LOG1P:
            return f"ln(1 + {self.name})"
        return f"ln({self.name})" if self.log else self.name

    @property
    def categorical(self) -> bool:
        """Whether its values are classes."""
        return self.values.dtype == object

    def numbers(self) -> Floats:
        """The values after any logarithm; NaN where there is none."""
        values = np.asarray(self.values, dtype=float)
        if self.transform is Transform.LOG1P:
            return np.log1p(np.where(values > -1, values, np.nan))
        return np.log(np.where(values > 0, values, np.nan)) if self.log else values

    def gaps(self) -> dict[str, Bools]:
        """The rows that have no usable value, by reason."""
        if self.categorical:
            return {f"no value for {self.name}": ~self.values.astype(bool)}
        values = np.asarray(self.values, dtype=float)
        gaps = {f"no value for {self.name}": np.isnan(values)}
        if self.log:
            gaps[f"zero or negative {self.name}, which has no logarithm"] = values <= 0
        if self.transform is Transform.LOG1P:
            gaps[f"{self.name} of -1 or less, which has no log1p"] = values <= -1
        return gaps


@dataclass(frozen=True)
class Term:
    """A covariate's columns. Numbers are standardised; classes differ from the commonest one."""

    covariate: Covariate
    centre: float = 0.0
    scale: float = 1.0
    levels: tuple[str, ...] = ()
    """The reference level first."""

    @classmethod
    def learn(cls, covariate: Covariate, rows: Ints | Bools) -> "Term":
        """The mean and standard deviation, or the classes, among the `rows` of the fit."""
        if not covariate.categorical:
            numbers = covariate.numbers()[rows]
            varies = np.ptp(numbers) > 1e-12 * np.abs(numbers).max()
            return cls(covariate, float(numbers.mean()), float(numbers.std()) if varies else 0.0)
        counts = Counter(covariate.values[rows])
        if len(counts) > MAX_COVARIATE_CLASSES:
            raise InputError(
                f"The covariate {covariate.name} has {len(counts):,} different classes, and the "
                f"limit is {MAX_COVARIATE_CLASSES}. Names and ids are not covariates; group the "
                "classes."
            )
        reference = min(counts, key=lambda level: (-counts[level], level))
        return cls(covariate, levels=(reference, *sorted(set(counts) - {reference})))

    @property
    def column_labels(self) -> list[str]:
        """A name for each column. A constant has no column."""
        if self.levels:
            name, reference = self.covariate.name, self.levels[0]
            return [f"{name} = {level} (against {reference})" for level in self.levels[1:]]
        return [self.covariate.label] if self.scale else []

    def origin_and_unit(self, rows: Ints | Bools) -> tuple[float, float]:
        """The transformed value is (number - origin) / unit. `rows` are those of the fit."""
        if self.covariate.transform is Transform.Z_SCORE:
            return self.centre, self.scale
        if self.covariate.transform is Transform.MIN_MAX:
            numbers = self.covariate.numbers()[rows]
            return float(numbers.min()), float(np.ptp(numbers))
        return 0.0, 1.0

    def columns(self, values: Floats | Labels | None = None) -> Floats:
        """Columns for the covariate's own rows or for new values; NaN where they are unusable."""
        covariate = self.covariate if values is None else replace(self.covariate, values=values)
        if not self.levels:
            column = (covariate.numbers()[:, None] - self.centre) / (self.scale or 1.0)
            return column[:, : len(self.column_labels)]
        code_of = {level: code for code, level in enumerate(self.levels)}
        codes = np.array([code_of.get(value, -1) for value in covariate.values], dtype=int)
        return np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, len(code_of)))


@dataclass(frozen=True)
class Design:
    """An intercept, then each term's columns."""

    terms: tuple[Term, ...]
    size: int

    @classmethod
    def learn(cls, covariates: Iterable[Covariate], rows: Ints | Bools, size: int) -> "Design":
        """Take centres, scales and levels from `rows`, the rows of the fit."""
        return cls(tuple(Term.learn(covariate, rows) for covariate in covariates), size)

    def matrix(self) -> Floats:
        """X, with a row for every feature and NaN where a covariate is unusable."""
        return np.hstack([np.ones((self.size, 1)), *(term.columns() for term in self.terms)])

    @property
    def column_labels(self) -> list[str]:
        """A name for each column of X."""
        return ["Intercept", *(label for term in self.terms for label in term.column_labels)]

    def positions(self, terms: Sequence[Term]) -> list[int]:
        """The matrix columns of these terms."""
        owners = [None, *(term for term in self.terms for _ in term.column_labels)]
        return [i for i, owner in enumerate(owners) if any(owner is term for term in terms)]

    def to_user_units(self) -> Floats:
        """The matrix that turns coefficients of the standardised columns into per-unit ones."""
        change = np.eye(len(self.column_labels))
        for term in self.terms:
            for column in self.positions([term]):
                change[column, column] = 1 / term.scale
                change[0, column] = -term.centre / term.scale
        return change


def usable_rows(gaps: Iterable[dict[str, Bools]], size: int) -> tuple[Bools, dict[str, int]]:
    """The rows with no gap, and how many were left out for each reason (a row's first counts)."""
    usable = np.ones(size, dtype=bool)
    left_out: dict[str, int] = {}
    for reasons in gaps:
        for reason, rows in reasons.items():
            if count := int((rows & usable).sum()):
                left_out[reason] = count
                usable &= ~rows
    return usable, left_out


def describe_left_out(left_out: dict[str, int]) -> str:
    """Counts by reason in words, as in "3 with no geometry; 2 with no date"."""
    return "; ".join(f"{count:,} with {reason}" for reason, count in left_out.items())


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))
