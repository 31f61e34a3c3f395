"""Which crashes a severity analysis explained, counted and trained on."""

from dataclasses import dataclass, replace

from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.severity.analysis import Analysis
from ..framework.job import Job
from .inputs import Inputs


@dataclass(frozen=True)
class SeverityAccounts:
    reported: dict[str, Account]
    """By parameter; first the crashes that were explained."""
    in_districts: Account
    scored_in_districts: Account
    on_roads: Account


def accounts_of(job: Job, given: Inputs, analysis: Analysis) -> SeverityAccounts:
    scored, judged, crashes = analysis.explanation.scored, analysis.judged, given.crashes
    total, every = len(scored), job.account(crashes.layer)
    explained = every if scored.all() else job.account(crashes.layer, scored)
    explained = explained.less({"not scored, as the model trained on them": (~scored).sum()}, total)
    unjudged = {"scored but not judged, with no known severity": (scored & ~judged).sum()}
    reported = {"INPUT": explained.less(unjudged, total)}
    if given.training and (used := analysis.trained_on) is not None:
        known = given.training.crashes.severity.column.labels().astype(bool)
        lost = {"with no severity": (~known).sum(), "also to be explained": (known & ~used).sum()}
        training = job.account(given.training.layer, used)
        reported["TRAINING"] = training.less(lost, len(used), "training crashes")
    outside = {"in no district": (given.districts.of_crash < 0).sum()} if given.districts else {}
    far = {} if crashes.road is None else {"too far from any road": (crashes.road < 0).sum()}
    return SeverityAccounts(
        reported,
        every.less(outside, total),
        reported["INPUT"].less(outside, total),
        replace(explained, match_distance=job.number("MAX_DISTANCE")).less(far, total),
    )
