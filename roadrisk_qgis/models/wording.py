"""Words that messages, reports and legends share."""

from collections.abc import Sequence

VERY_LIKELY = 0.95
"""The probability above which every tool calls something very likely."""


def listed(names: Sequence[str], most: int) -> str:
    """The first few with commas between them, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shortened(text: str, most: int = 22) -> str:
    """Cut to `most` characters, with an ellipsis if any are lost."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def joined(words: Sequence[str], last: str = "and") -> str:
    """As in a sentence: a, b and c."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
