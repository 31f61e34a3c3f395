"""Whatever the dialog lets one choose can work, and never ends in a traceback."""

import numpy as np
from reliability.cases import case_of, definitions, every_reader
from reliability.data import ROW

SLOW = {"ENGINE", "TUNE", "COMPARE_MLP"}
"""These have tests of their own."""
WITHOUT_SIZES = {"SAMPLE_SIZE": None, "EQUAL_WEIGHTS": True}
NEEDS = {
    "EQUAL_WEIGHTS": WITHOUT_SIZES,
    "regressionkriging.VARIOGRAM_FIT": WITHOUT_SIZES,
    "networkkriging.TREND": {"METHOD": 1},
    "krigeweather.DATE": {"PERIOD": 1},
    "krigeweather.PERIOD": {"DATE": "dates"},
    "krigeweather.TARGET_DATE": {"DATE": "dates", "PERIOD": 4},
    "krigeweather.TARGET_ELEVATION": {"ELEVATION": "numbers"},
}
"""The other settings that an option depends on."""
FITTING = {
    "aggregatecrashes.CRASH_AREA_ID": [],
    "krigeweather.DATE": ["dates"],
    "krigeweather.TARGET_DATE": ["dates"],
    "screennetwork.LENGTH": [],
    "screennetwork.SITE_ID": [ROW],
    "severityshares.SEVERE_CLASSES": ["n_serious"],
    "severityshares.REFERENCE": ["n_slight"],
}
"""More fields to try, where neither spare one suits. The tool's own tests cover an empty list."""


def with_spare_fields(data):
    """A field of classes and one of numbers, each with a gap, and one of dates."""
    rng = np.random.default_rng(0)
    words = [("north", "middle", "south")[row % 3] for row in range(len(data) - 1)]
    numbers = rng.integers(1, 9, len(data) - 1).tolist()
    data = data.with_column("dates", ["2021-01-05"] * len(data))
    return data.with_column("words", [*words, None]).with_column("numbers", [*numbers, None])


def choices(case):
    """For each thing to choose, values of which at least one must work."""
    for name, definition in definitions(case.tool, "field", "enum", "boolean").items():
        usual = case.settings.get(name, definition.defaultValue())
        if definition.type() == "enum":
            yield from ((name, [one]) for one in range(len(definition.options())) if one != usual)
        elif definition.type() == "boolean":
            yield name, [not usual]
        elif definition.parentLayerParameterName() in case.layers:
            yield name, ["words", "numbers", *FITTING.get(f"{case.tool}.{name}", [])]


@every_reader
def test_each_field_and_option(tool):
    case, faults = case_of(tool).with_each_layer(with_spare_fields), []
    summary = dict.fromkeys(
        definitions(tool, "fileDestination").keys() & {"SUMMARY"}, "TEMPORARY_OUTPUT"
    )
    fields = definitions(tool, "field")
    for name, values in choices(case):
        if name in SLOW:
            continue
        others = summary | NEEDS.get(f"{tool}.{name}", NEEDS.get(name, {}))
        outcomes = [case.attempt(**others | {name: value}) for value in values]
        known_to_work = name in fields and (
            name in case.settings or FITTING.get(f"{tool}.{name}") == []
        )
        if all(isinstance(outcome, str) for outcome in outcomes) and not known_to_work:
            faults.append(f"{name} is always refused: {outcomes}")
    assert not faults, "\n".join(faults)
