"""An output field, declared once. Its alias, map tip, help, reference entry and role come from it.

No heavy import, because the tools declare their fields when the plugin starts.
"""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..models.lineage import Account, FieldNote, Role

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .features import NewField


@dataclass(frozen=True)
class Field:
    """The name, alias and unit may hold words in braces, as in n_{kind}, that `of` fills in."""

    name: str
    alias: str
    meaning: str
    """For the reference: a phrase that ends without a full stop."""
    role: Role
    unit: str = ""
    whole: bool = False
    """Store floats as integers. They are floats only so that they can be NaN."""
    in_tip: bool = True

    @property
    def shown_name(self) -> str:
        """As the manual has it: n_<kind>."""
        return self.name.replace("{", "<").replace("}", ">")

    def of(
        self, values: "NDArray[Any]", account: Account | None = None, /, **words: str
    ) -> "NewField":
        """The field with a value per feature. `account` says which crashes a count is of."""
        from .features import NewField

        name = self.name.format(**{key: field_name(word) for key, word in words.items()})
        note = FieldNote(self.role, self.unit.format(**words), account=account)
        return NewField(name, self.alias.format(**words), values, self.whole, self.in_tip, note)


def field_name(text: str) -> str:
    """Users' text, such as a class label, as part of a field name."""
    return re.sub(r"\W", "_", text)
