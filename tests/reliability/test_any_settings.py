"""Whatever the dialog lets one choose ends in a result or a refusal, never a traceback."""

import numpy as np
from reliability.cases import case_of, definitions, every_reader

SLOW = {"ENGINE", "TUNE", "COMPARE_MLP"}
"""These have tests of their own."""


def with_spare_fields(data):
    """A field of classes and one of numbers, each with a gap."""
    rng = np.random.default_rng(0)
    words = [("north", "middle", "south")[row % 3] for row in range(len(data) - 1)]
    numbers = rng.integers(1, 9, len(data) - 1).tolist()
    return data.with_column("words", [*words, None]).with_column("numbers", [*numbers, None])


def choices(case):
    for name, definition in definitions(case.tool, "field", "enum", "boolean").items():
        if definition.type() == "enum":
            values = range(len(definition.options()))
        elif definition.type() == "boolean":
            values = [not definition.defaultValue()]
        else:
            values = ["words", "numbers"] * (definition.parentLayerParameterName() in case.layers)
        if name not in SLOW:
            usual = case.settings.get(name, definition.defaultValue())
            yield from ((name, value) for value in values if value != usual)


@every_reader
def test_each_field_and_option(tool):
    case, faults = case_of(tool).with_each_layer(with_spare_fields), []
    summary = definitions(tool, "fileDestination").keys() & {"SUMMARY"}
    for name, value in choices(case):
        try:
            case.attempt(**{name: value}, **dict.fromkeys(summary, "TEMPORARY_OUTPUT"))
        except AssertionError as error:
            faults.append(f"{name}={value}: {error}")
    assert not faults, "\n".join(faults)
