"""Ways to make one text of the many in which people write a name or a code."""

import re
import unicodedata

_STROKED = str.maketrans("łøđŁØĐ", "lodLOD")
_PADDED = re.compile(r"\s*(-?)0*(\d+)(?:[.,]00?)?\s*")


def caseless(text: str) -> str:
    """Without letter case, and with one encoding of each letter: Straße and STRASSE are one."""
    return unicodedata.normalize("NFKC", text).casefold()


def unaccented(text: str) -> str:
    """Without accents and strokes: Łódź becomes Lodz."""
    letters = unicodedata.normalize("NFKD", text).translate(_STROKED)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def with_plain_minus(text: str) -> str:
    """With a hyphen for the typographer's minus sign."""
    return text.replace("\u2212", "-")


def unpadded(text: str) -> str:
    """A whole number without leading zeros or a spreadsheet's '.0'. Other text stays as it is."""
    whole = _PADDED.fullmatch(with_plain_minus(text))
    return whole[1] + whole[2] if whole else text
