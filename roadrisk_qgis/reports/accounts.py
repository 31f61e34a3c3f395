"""What was counted, in a report's first lines and in a section of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..models.lineage import Account, Loss, all_of, features_where
from ..models.wording import joined
from .document import Report, Section, Table

_WORTH_SAYING, _ALARMING = 0.01, 0.3
"""Shares that were left out. From the second, the finding is shown as one to be careful with."""


def with_accounts(
    report: Report,
    accounts: Mapping[str, Account],
    sources: Sequence[str],
    conditions: Mapping[str, Sequence[str]],
) -> Report:
    """`accounts` is by what each is the account of, such as a field; `conditions` by layer."""
    told = " ".join(one for account in accounts.values() for one in account.filters)
    narrowed = [
        f"Of {layer}, only {features_where(only)} were used."
        for layer, only in conditions.items()
        if features_where(only) not in told and not all(one in told for one in only)
    ]
    summary = {**report.summary, "sources": list(sources), "counted": dict(accounts)}
    if not accounts:
        finding = [*report.finding, " ".join([f"Data: {joined(sources)}.", *narrowed])]
        return replace(report, finding=finding, summary=summary)
    names: dict[Account, list[str]] = {}
    for name, account in accounts.items():
        names.setdefault(account, []).append(name)
    lines = _first_lines(names)
    losses = list(dict.fromkeys(loss for account in names for loss in account.losses))
    notable = [_lost(loss) for loss in losses if loss.count >= _WORTH_SAYING * loss.total]
    if notable:
        lines.append(f"Left out: {'; '.join(notable)}.")

    rows = [["Sources", joined(sources)]]
    for account, of in names.items():
        rows += [[joined(of), _counted(account, "").removeprefix("Counted: ")]]
        rows += [["Years", _years(account) or "Not known from the crashes' fields"]]
        if account.match_distance is not None:
            rows += [["Matched to a road", f"Within {account.match_distance:,g} m"]]
    rows += [["Left out", _lost(loss)] for loss in losses]
    blocks: list[str | Table] = [Table(["What", "Details"], rows, text_columns=2)]
    return replace(
        report,
        finding=[*report.finding, " ".join([*lines, *narrowed])],
        caution=report.caution or any(loss.count >= _ALARMING * loss.total for loss in losses),
        sections=[*report.sections, Section("What was counted", blocks)],
        summary=summary,
    )


def _first_lines(names: Mapping[Account, list[str]]) -> list[str]:
    """Counts that differ only in their last condition, as classes do, share a sentence."""
    if len(names) == 1:
        return [_counted(account, "") for account in names]
    common = {replace(one, filters=one.filters[:-1], losses=()) for one in names}
    if len(common) > 1 or not all(one.filters and not one.subset for one in names):
        return [_counted(account, joined(of)) for account, of in names.items()]
    each = (f"in {joined(of)}, where {account.filters[-1]}" for account, of in names.items())
    return [f"{_counted(common.pop(), '').removesuffix('.')}; {'; '.join(each)}."]


def _counted(account: Account, name: str) -> str:
    parts = [f"crashes from {joined(account.sources)}", _years(account)]
    if account.filters:
        parts.append(f"where {all_of(account.filters)}")
    if account.weight:
        parts.append(f"each weighted by {account.weight}")
    share = f"; the share of them where {account.subset}" if account.subset else ""
    return f"Counted{name and f' in {name}'}: {', '.join(filter(None, parts))}{share}."


def _years(account: Account) -> str:
    years = account.years
    unbroken = len(years) > 2 and years[-1] - years[0] == len(years) - 1
    text = f"{years[0]} to {years[-1]}" if unbroken else joined([str(year) for year in years])
    partial = account.duration and account.duration != len(years)
    return f"{text} ({account.duration:g} years in all)" if text and partial else text


def _lost(loss: Loss) -> str:
    share = loss.count / max(loss.total, 1)
    percent = f"{share:.0%}" if share >= _WORTH_SAYING else "under 1%"
    return f"{loss.count:,} of {loss.total:,} {loss.things} ({percent}), {loss.reason}"
