"""The three lists of covariates that the model tools share."""

from typing import TYPE_CHECKING

from . import parameters as p

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.reading import InputTable
    from ...roadrisk_qgis.models.design import Covariate
    from .job import Job


def plain(help: str) -> p.Parameter:
    return p.fields(
        "COVARIATES", "Covariates", f"{help} Text is taken as classes, unless it holds numbers."
    )


def logarithmic() -> p.Parameter:
    return p.fields(
        "LOG_COVARIATES",
        "Covariates to take the logarithm of",
        "Positive fields that span a wide range, such as traffic or length.",
    )


def coded() -> p.Parameter:
    return p.fields(
        "CATEGORICAL",
        "Covariates that are coded classes",
        "Fields whose numbers are codes for classes, and not amounts.",
    )


def fields(job: "Job") -> list[str]:
    return [*job.fields("COVARIATES"), *job.fields("LOG_COVARIATES"), *job.fields("CATEGORICAL")]


def read(job: "Job", table: "InputTable") -> list["Covariate"]:
    """A field that is also listed as logarithmic or categorical enters once, in that form."""
    from ...roadrisk_qgis.models.design import Covariate

    logged, classes = job.fields("LOG_COVARIATES"), job.fields("CATEGORICAL")
    covariates = []
    for name in dict.fromkeys(fields(job)):
        column = table.columns[name]
        if name in logged:
            covariates.append(Covariate(name, column.numbers(), log=True))
        else:
            values = column.labels() if name in classes else column.numbers_or_labels()
            covariates.append(Covariate(name, values))
    return covariates
