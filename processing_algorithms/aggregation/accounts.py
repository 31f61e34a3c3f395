"""What each count, sum and covariate of aggregatecrashes stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.models.aggregation.counting import CrashesToCount, Timing, Totals, years_of
from ...roadrisk_qgis.models.lineage import Account, FieldNote, Role
from ..framework.job import Job
from . import fields as f

_KEPT_BY_A_SUM = Role.CRASH_COUNT, Role.WEIGHTED_TOTAL, Role.FROM_CRASHES, Role.MODEL_OUTCOME


@dataclass(frozen=True)
class TotalsNotes:
    crashes: Account
    classes: Mapping[str, Account]
    sums: Mapping[str, FieldNote]
    covariates: Mapping[str, Role]


def notes_of(
    job: Job, table: InputTable, crashes: CrashesToCount, timing: Timing, totals: Totals
) -> TotalsNotes:
    rows = table.lineage.rows or Account(table.lineage.sources)
    if crashes.spans is not None:
        years, duration = years_of(crashes.spans, totals.counted)
        rows = replace(rows, years=years, duration=duration)
    else:
        rows = job.account(table, totals.counted)
    # The rows of a table of totals, or the crashes of a stated stretch, may span less than it does.
    stated = timing.complete and (timing.start is not None or timing.end is not None)
    if stated or crashes.counts is not None:
        rows = replace(rows, duration=None)

    def account_of(field: str, weight: str = "", of_class: str | None = None) -> Account:
        """A field that an earlier tool counted brings its own account."""
        account = replace(rows, weight=weight)
        if earlier := table.note(field).account:
            account = earlier
            if crashes.spans is not None:
                account = replace(account, years=rows.years, duration=rows.duration)
        if totals.crashes.shape[1] > 1:
            account = replace(account, duration=None)
        things = "crashes" if crashes.counts is None else "rows"
        lost, wanted = totals.lost
        if of_class is not None:
            lost, wanted = totals.lost_by_class[of_class]
            things = f"{things} of the class {of_class}"
        reasons = {f"with {reason}": count for reason, count in lost.items()}
        return account.where(_dated(timing)).less(reasons, wanted, things)

    def sum_note(name: str) -> FieldNote:
        source = table.note(name)
        role = source.role if source.role in _KEPT_BY_A_SUM else f.SUM.role
        return FieldNote(role, source.unit, account=account_of(name, weight=name))

    count, kind = job.text("COUNT"), job.text("CLASS")
    given = job.lineage("COVARIATE_TABLE").fields if job.given("COVARIATE_TABLE") else {}
    return TotalsNotes(
        crashes=account_of(count),
        classes={
            name: account_of(count, of_class=name).where(f"{kind} is {name}")
            for name in totals.classes
        },
        sums={name: sum_note(name) for name in totals.sums},
        covariates={name: _role_of_mean(note.role) for name, note in given.items()},
    )


def _dated(timing: Timing) -> str:
    limits = [f"from {timing.start}"] if timing.start is not None else []
    limits += [f"up to {timing.end}"] if timing.end is not None else []
    return f"they are dated {' '.join(limits)}" if limits else ""


def _role_of_mean(role: Role) -> Role:
    if role is Role.MODEL_OUTCOME:
        return role
    return Role.FROM_CRASHES if role.is_outcome else Role.OTHER
