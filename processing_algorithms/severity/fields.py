"""The fields that severityshap writes. {severe} stands for the severe classes in words."""

from dataclasses import replace

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role


def _modelled(name: str, alias: str, meaning: str, unit: str = "", tip: bool = False) -> Field:
    return Field(name, alias, meaning, Role.MODEL_OUTCOME, unit, in_tip=tip)


_LOG_ODDS = "log-odds"

PREDICTED = _modelled(
    "predicted",
    "Class most raised above its base rate",
    "The class most raised above its base rate, which need not be the likeliest",
)
RAISED_FOR = _modelled("raised_for", "Prediction", "That class and its lift in words", tip=True)
LIFT = _modelled(
    "lift", "Probability over base rate", "That class's probability over its base rate", tip=True
)
PROBABILITY = _modelled(
    "p_{severity}", "Probability of {label}", "The class's probability", tip=True
)
CORRECT = replace(
    _modelled(
        "correct",
        "Predicted class is the observed one (1 or 0)",
        "1 if the predicted class is the observed one, and otherwise 0",
    ),
    whole=True,
)
UNCERTAINTY = _modelled(
    "uncertainty",
    "Uncertainty (0 to 1)",
    "The probabilities' entropy, from 0 (certain) to 1 (all equal)",
    tip=True,
)
TOP_FACTOR = _modelled(
    "top_factor",
    "Strongest factor in the model (not a cause)",
    "The factor with the largest SHAP value for the predicted class, in either direction",
    tip=True,
)
DISTRICT = Field(
    "district",
    "District",
    "The district's name; NULL for crashes in none",
    Role.OTHER,
    in_tip=False,
)
OF_ROAD = Field(
    "road_{field}", "{title} (of its road)", "A factor from its road", Role.OTHER, in_tip=False
)
BASE = _modelled(
    "base_{severity}",
    "Base value for {label} (log-odds)",
    "The class's score before any factor is known",
    _LOG_ODDS,
)
SHAP = _modelled(
    "shap_{factor}_{severity}",
    "SHAP of {title} for {label}",
    "What the factor adds to the class's score. The softmax of the scores gives the probabilities",
    _LOG_ODDS,
)
OF_CRASHES = (
    *(PREDICTED, RAISED_FOR, LIFT, PROBABILITY, CORRECT, UNCERTAINTY, TOP_FACTOR),
    *(DISTRICT, OF_ROAD, BASE, SHAP),
)

DISTRICT_NAME = replace(DISTRICT, meaning="The district's name", in_tip=True)
CRASHES = Field("crashes", "Crashes", "The crashes in the district", Role.CRASH_COUNT)
_THERE = "there; NULL under 30 crashes"
MEASURES = {
    "accuracy": _modelled(
        "accuracy", "Share predicted right", f"The share predicted right {_THERE}"
    ),
    "macro_recall": _modelled(
        "recall", "Macro recall", f"The classes' mean recall {_THERE}", tip=True
    ),
    "macro_precision": _modelled("precision", "Macro precision", f"Their mean precision {_THERE}"),
    "macro_f1": _modelled("f1", "Macro F1", f"Their mean F1 {_THERE}"),
    "log_loss": _modelled("log_loss", "Log loss", f"The model's log loss {_THERE}"),
    "base_log_loss": _modelled(
        "base_loss", "Log loss of the class frequencies", f"That of the class frequencies {_THERE}"
    ),
}
"""By the attribute of `Quality` that each holds."""
SEVERE = Field(
    "severe",
    "Crashes that were {severe}",
    "The scored crashes that were severe",
    Role.CRASH_COUNT,
    whole=True,
)
EXPECTED = _modelled(
    "expected", "Expected by the model", "How many the model expects to be severe", tip=True
)
ODDS_RATIO = _modelled(
    "odds_ratio",
    "Odds ratio, observed to expected",
    "The observed odds of a severe outcome over the expected",
    tip=True,
)
ODDS_LOW = _modelled("or_lo", "Odds ratio, lower 95% limit", "Its lower 95% limit", tip=True)
ODDS_HIGH = _modelled("or_hi", "Odds ratio, upper 95% limit", "Its upper 95% limit", tip=True)
VERDICT = _modelled(
    "verdict",
    "Against the model's expectation",
    "More severe, less severe, as expected, or too few crashes",
    tip=True,
)
STANDS_OUT = _modelled(
    "stands_out",
    "Unlike in other districts",
    "Up to three factor values that act differently here",
    tip=True,
)
VALUE_EFFECT = _modelled(
    "fx_{factor_value}",
    "Mean effect of {words} on the log-odds of {severe}",
    "The value's mean effect on severity among the crashes that have it; NULL under 10 of them",
    _LOG_ODDS,
)
VALUE_VERDICT = _modelled(
    "vs_{factor_value}",
    "{words}, against other districts",
    "Whether such crashes turn out more or less severe here than in the other districts",
)
OF_DISTRICTS = (
    *(DISTRICT_NAME, CRASHES, *MEASURES.values(), SEVERE, EXPECTED),
    *(ODDS_RATIO, ODDS_LOW, ODDS_HIGH, VERDICT, STANDS_OUT, VALUE_EFFECT, VALUE_VERDICT),
)

ROAD_CRASHES = replace(CRASHES, meaning="The scored crashes whose nearest road it is")
ROAD_FACTOR = _modelled(
    "top_factor",
    "Leading factor",
    "The factor with the largest mean effect on their severity, in either direction",
)
ROAD_TOP_EFFECT = _modelled(
    "top_effect", "Its mean effect on the log-odds of {severe}", "That effect", _LOG_ODDS, tip=True
)
LEADING = _modelled(
    "leading", "In the model (not a cause)", "That factor and its direction in words", tip=True
)
ROAD_EFFECT = _modelled(
    "fx_{factor}",
    "Mean effect of {title} on the log-odds of {severe}",
    "The factor's mean effect on their severity",
    _LOG_ODDS,
)
OF_ROADS = (ROAD_CRASHES, ROAD_FACTOR, ROAD_TOP_EFFECT, LEADING, ROAD_EFFECT)

OBSERVED = Field("observed", "Observed class", "The class that happened", Role.CRASH_OUTCOME)
CELL_CRASHES = _modelled("crashes", "Crashes", "The district's crashes with that pair of classes")
CELL_FACTOR = _modelled(
    "top_factor", "Strongest factor", "The factor with the largest mean absolute SHAP value"
)
CELL_SIZE = _modelled(
    "abs_{factor}",
    "Mean absolute SHAP of {title} for the predicted class",
    "The factor's mean absolute SHAP value for the predicted class",
    _LOG_ODDS,
)
CELL_MEAN = _modelled(
    "mean_{factor}",
    "Mean SHAP of {title} for the predicted class",
    "Its mean SHAP value for that class",
    _LOG_ODDS,
)
OF_CELLS = (DISTRICT, OBSERVED, PREDICTED, CELL_CRASHES, CELL_FACTOR, CELL_SIZE, CELL_MEAN)

FACTOR = Field("factor", "Factor", "The factor's name", Role.OTHER)
VALUE = Field("value", "Value", "One of its categories or ranges", Role.OTHER)
VALUE_CRASHES = replace(CRASHES, meaning="The district's scored crashes that have the value")
EFFECT = replace(VALUE_EFFECT, name="effect", alias="Mean effect on the log-odds of {severe}")
LOCAL_ODDS_RATIO = _modelled(
    "odds_ratio",
    "Its effect here over that in other districts",
    "The value's effect on the odds of a severe outcome here, over that in the other districts",
)
LOCAL_VERDICT = replace(VALUE_VERDICT, name="verdict", alias="Against other districts")
OF_EFFECTS = (
    *(DISTRICT_NAME, FACTOR, VALUE, VALUE_CRASHES, EFFECT, SEVERE, EXPECTED),
    *(LOCAL_ODDS_RATIO, ODDS_LOW, ODDS_HIGH, LOCAL_VERDICT),
)
