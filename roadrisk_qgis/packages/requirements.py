"""The one list of the packages that the tools import."""

import sys
from dataclasses import dataclass

INSTALLER = (
    "Plugins > RoadRisk > Install Packages, or qgis_process run roadrisk:installpackages -- "
    "INSTALL=true"
)


@dataclass(frozen=True)
class Requirement:
    name: str
    module: str
    minimum: str
    tools: tuple[str, ...] = ()
    """The ids of the tools that need it, unless nearly all do."""
    only_for: str = ""
    """The part of those tools that needs it, if the rest works without."""
    smaller_build: str = ""
    """The name of a build of the same module that serves as well."""
    strict: bool = False
    """Whether older releases are known to fail, so that its tools refuse before the work."""

    @property
    def to_install(self) -> str:
        return f"{self.smaller_build or self.name}>={self.minimum}"


_SPARSE = ("networkkriging", "screennetwork", "bayesianrates")
_BAYESIAN = ("bayesianrates", "severityshares")
_COMPILED = (
    "krigeweather",
    "regressionkriging",
    "stationarity",
    "highinjurynetwork",
    *_SPARSE,
    "severityshares",
    "severityshap",
)
# The full build brings some 300 MB of GPU libraries. macOS has only the one.
_XGBOOST = "" if sys.platform == "darwin" else "xgboost-cpu"

REQUIREMENTS = (
    Requirement("numpy", "numpy", "1.26"),
    Requirement("scipy", "scipy", "1.11"),
    Requirement("shapely", "shapely", "2.0"),
    Requirement("pandas", "pandas", "2.0"),
    Requirement("geopandas", "geopandas", "0.14"),
    Requirement("nanoarrow", "nanoarrow", "0.6"),
    Requirement("matplotlib", "matplotlib", "3.6", only_for="reports"),
    Requirement("jinja2", "jinja2", "3.0", only_for="reports"),
    Requirement("charset-normalizer", "charset_normalizer", "2.0", ("importcrashes",)),
    Requirement("numba", "numba", "0.59", _COMPILED),
    Requirement("qdldl", "qdldl", "0.1.7", _SPARSE),
    Requirement("pykrige", "pykrige", "1.7", ("krigeweather", "regressionkriging")),
    Requirement(
        "threadpoolctl", "threadpoolctl", "3.1", ("krigeweather", *_SPARSE, "severityshares")
    ),
    Requirement("arviz", "arviz", "0.17", _BAYESIAN),
    Requirement("cmdstanpy", "cmdstanpy", "1.2", _BAYESIAN, "the Stan engine"),
    Requirement(
        "xgboost", "xgboost", "3.0.1", ("severityshap",), smaller_build=_XGBOOST, strict=True
    ),
    Requirement("scikit-learn", "sklearn", "1.4.2", ("severityshap",)),
    Requirement("shap", "shap", "0.46", ("severityshap",)),
    Requirement("imbalanced-learn", "imblearn", "0.14.2", ("severityshap",), "SMOTE"),
)


def missing_package(who: str, module: str | None) -> str:
    """What to tell the user when `who` could not import `module`."""
    top = (module or "").partition(".")[0]
    name = next((one.name for one in REQUIREMENTS if one.module == top), top)
    return f"{who} needs the Python package '{name}', which this QGIS lacks. Use {INSTALLER}"
