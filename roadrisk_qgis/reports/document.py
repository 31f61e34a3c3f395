"""A report's content, apart from how it is shown. All of its text is plain text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FIGURE_PIXELS = 800
"""How wide a figure is shown."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """The columns after these hold numbers, and are aligned to the right."""
    marked_rows: Sequence[int] = ()


@dataclass(frozen=True)
class Figure:
    caption: str
    draw: Callable[["Canvas"], None]
    """Called only if the HTML is wanted."""
    height: float = 3.2
    """In inches, at a width of 8."""


Block = str | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    headline: str
    """The finding in one sentence."""
    finding: Sequence[str]
    caution: bool
    """Whether the model found little or nothing."""
    sections: Sequence[Section]
    summary: Mapping[str, object]
    """The numbers, for JSON: plain values, arrays and dataclasses."""
    packages: Sequence[str] = ()
    """Modules whose versions matter, beside numpy and scipy."""
