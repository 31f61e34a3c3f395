"""Which severity classes count as severe, when the user has not said."""

import re
from collections.abc import Sequence
from itertools import accumulate

_SEVERE_WORDS = re.compile(
    r"fata[il]|kill|dea(d|th)|serious|severe|\bksi\b|incapacitat|tödlich|getötet|schwer|grave|mort"
)
_DENIAL = re.compile(r"\b(no|non|not|nicht|sem|sin|sans|without)\b|\bnon")
_KABCO = set("kabcou")
_MOST_SEVERE = 1 / 3


def default_severe(size: int, labels: Sequence[str] = (), counts: Sequence[int] = ()) -> list[int]:
    """The positions of the severe ones among `size` classes, which are listed mildest first.

    The first rule that applies decides:

    1. With `labels`: those that say killed or seriously injured, or K and A of the KABCO scale,
       unless that is all of them or none.
    2. With the `counts` of a numbered scale: the worst classes that together hold at most a third
       of the crashes.
    3. The last class. So it is where the user has put the classes in order.
    """
    named = _named_severe(labels)
    if 0 < len(named) < size:
        return named
    this_or_worse = list(accumulate(reversed(counts)))[::-1]
    rare = [k for k, count in enumerate(this_or_worse) if count <= _MOST_SEVERE * sum(counts)]
    return rare or [size - 1]


def _named_severe(labels: Sequence[str]) -> list[int]:
    texts = [label.casefold().replace("_", " ") for label in labels]
    if set(texts) <= _KABCO and "k" in texts:
        return [k for k, text in enumerate(texts) if text in ("k", "a")]
    return [
        k for k, text in enumerate(texts) if _SEVERE_WORDS.search(text) and not _DENIAL.search(text)
    ]
