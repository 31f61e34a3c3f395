"""The severity classes: their order, their words, and which of them count as severe."""

import re
from dataclasses import dataclass, replace

from ..arrays import Bools
from ..errors import InputError
from ..limits import MAX_SEVERITY_CLASSES
from ..severe import default_severe
from .factors import Coded, canonical, level_counts, natural_order


@dataclass(frozen=True)
class Classes:
    """The severity classes, the milder first."""

    values: tuple[str, ...]
    labels: tuple[str, ...]
    severe: tuple[bool, ...]

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def learn(cls, coded: Coded, rows: Bools) -> "Classes":
        """The classes of the training `rows`: numbers from their commoner end, words by count."""
        counts = level_counts(coded.column.labels()[rows])
        if not 2 <= len(counts) <= MAX_SEVERITY_CLASSES:
            raise InputError(
                f"{coded.column.title} has {len(counts):,} different values among the training "
                f"crashes. Severity needs 2 to {MAX_SEVERITY_CLASSES} classes, such as slight "
                "and serious."
            )
        values = list(counts)
        ordered = not any(natural_order(canonical(value))[0] for value in values)
        if not ordered:
            values.sort(key=lambda value: -counts[value])
        elif counts[values[0]] < counts[values[-1]]:  # Agencies number in either direction.
            values.reverse()
        labels = coded.labels_of(
            values, [f"class {value}" for value in values] if ordered else values
        )
        scale = [counts[value] for value in values] if ordered else []
        chosen = default_severe(len(values), labels, scale)
        severe = [k in chosen for k in range(len(values))]
        order = sorted(range(len(values)), key=severe.__getitem__)
        return cls(
            tuple(values[i] for i in order),
            tuple(labels[i] for i in order),
            tuple(severe[i] for i in order),
        )

    def worded(self, coded: Coded) -> "Classes":
        """These classes with the labels of the field's value map."""
        return replace(self, labels=coded.labels_of(self.values, self.labels))

    def with_severe(self, text: str) -> "Classes":
        """`text` lists values or labels between commas or semicolons; empty changes nothing."""
        wanted = {canonical(part) for part in re.split("[,;]", text)} - {""}
        if not wanted:
            return self
        names = [
            {canonical(a), canonical(b)} for a, b in zip(self.values, self.labels, strict=True)
        ]
        severe = tuple(bool(wanted & own) for own in names)
        if wanted - set().union(*names) or all(severe):
            raise InputError(
                f"SEVERE_CLASSES is '{text}', but must list some, and not all, of the classes "
                f"{', '.join(self.values)}, with commas between them."
            )
        return replace(self, severe=severe)

    @property
    def severe_words(self) -> str:
        """The severe classes in a phrase, such as 'serious or fatal'."""
        return " or ".join(label for label, on in zip(self.labels, self.severe, strict=True) if on)
