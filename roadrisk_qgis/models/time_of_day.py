"""The time of day in a text: 17:30, 5:30 PM or 2019-01-31T17:30:00+01:00."""

import re

_BEFORE_TIME = re.compile(r"(?:^|[tT]|[,\s]+)(?=\d\d?:\d\d)")
_TIME = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d?(?:[.,]\d+)?)?\s*(?P<half>[ap]m)?\s*"
    r"(?:z|utc|gmt)?(?:[+-]\d\d?(?::?\d\d)?)?",
    re.IGNORECASE,
)


def split_at_time(text: str) -> tuple[str, str]:
    """What comes before the time of day, and all from there on, which is empty if there is none."""
    gap = _BEFORE_TIME.search(text) if ":" in text else None
    return (text[: gap.start()], text[gap.end() :]) if gap else (text, "")


def is_time(text: str) -> bool:
    """Whether the text has the form of a time and its zone, as the placeholder 99:99 has too."""
    return _TIME.fullmatch(text) is not None


def hour_of(text: str) -> float | None:
    """Hour + minute / 60, as written in whatever zone. None unless the text ends in a time."""
    time = _TIME.fullmatch(split_at_time(text.strip())[1])
    if not time or int(time["minute"]) >= 60:
        return None
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].lower() == "pm" else 0)
    return hour + int(time["minute"]) / 60
