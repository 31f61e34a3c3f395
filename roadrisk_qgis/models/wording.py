"""Words that messages, reports and legends share."""

from collections.abc import Sequence

VERY_LIKELY = 0.95
"""The probability above which every tool calls something very likely."""


def listed(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shortened(text: str, most: int = 22) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def joined(words: Sequence[str], last: str = "and") -> str:
    """As in a sentence: a, b and c."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
