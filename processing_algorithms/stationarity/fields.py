"""The fields that stationarity adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role


def _estimate(name: str, alias: str, meaning: str, unit: str = "", in_tip: bool = False) -> Field:
    return Field(name, alias, meaning, Role.MODEL_OUTCOME, unit, in_tip=in_tip)


def _hotspots(name: str, model: str, whose: str) -> Field:
    meaning = f"Features very likely (over 95%) above THRESHOLD, by {whose} {model} model"
    alias = f"Hotspots, {model} model"
    return Field(name, alias, meaning, Role.MODEL_OUTCOME, whole=True, in_tip=False)


FEATURES = Field(
    "features",
    "Features in the fit",
    "The region's features that are in the fit",
    Role.FROM_CRASHES,
    whole=True,
)
NUGGET = _estimate("nugget", "Nugget", "The nugget of the region's own variogram", in_tip=True)
PARTIAL_SILL = _estimate("part_sill", "Partial sill", "Its partial sill")
SILL = _estimate("sill", "Sill (nugget + partial sill)", "nugget plus part_sill", in_tip=True)
RANGE = _estimate("range_m", "Range (m)", "Its practical range", "m", in_tip=True)
SAMPLING = _estimate(
    "sampling",
    "Noise variance at sample size 1",
    "With sample sizes, the noise variance is nugget + sampling / sample size",
)

_MEASURES = {
    "mse": ("mse", "Mean squared error", "mean squared error"),
    "mean_standardised_error": ("mean_std", "Mean standardised error", "mean standardised error"),
    "rmse": ("rmse", "RMSE", "root mean squared error"),
    "ase": ("ase", "Average standard error", "average standard error"),
    "rmsse": ("rmsse", "RMSSE", "root mean squared standardised error"),
    "log_score": ("log_score", "Log score", "log score"),
}
OWN_MEASURES = {
    measure: _estimate(name, f"{label}, own model", f"The leave-one-out {words} of its own model")
    for measure, (name, label, words) in _MEASURES.items()
}
"""By their names in `Measures`."""
OVERALL_MEASURES = {
    measure: _estimate(
        f"all_{name}", f"{label}, overall model", f"{name} of the overall model in this region"
    )
    for measure, (name, label, _) in _MEASURES.items()
}

OWN_HOTSPOTS = _hotspots("hot_own", "own", "its")
OVERALL_HOTSPOTS = _hotspots("hot_all", "overall", "the")
GAIN = _estimate(
    "gain",
    "Gain in log score from its own model",
    "Its own model's lead in log score, less a penalty for fitting a variogram. Above 0.005 it "
    "matters",
)
P_VALUE = _estimate(
    "p_value",
    "p, against the other regions",
    "The test of the region against the rest",
    in_tip=True,
)
DIFFERS_IN = _estimate(
    "differs_in",
    "Differs in",
    "Which of its variogram, mean level and covariates' effects differ",
    in_tip=True,
)
VERDICT = _estimate(
    "verdict",
    "Verdict",
    "'overall model will do', 'differs, but overall model will do', 'needs its own model' or "
    "'too few features'",
    in_tip=True,
)
ALL = (
    FEATURES,
    NUGGET,
    PARTIAL_SILL,
    SILL,
    RANGE,
    SAMPLING,
    *OWN_MEASURES.values(),
    *OVERALL_MEASURES.values(),
    OWN_HOTSPOTS,
    OVERALL_HOTSPOTS,
    GAIN,
    P_VALUE,
    DIFFERS_IN,
    VERDICT,
)
