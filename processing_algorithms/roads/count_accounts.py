"""Which crashes each field of countcrashes stands for."""

from dataclasses import dataclass, replace

import numpy as np

from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.models.arrays import Bools, Floats
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.roads.crash_counts import Counts, Matches, Outcome
from ..framework.job import Job


@dataclass(frozen=True)
class CountAccounts:
    crashes: Account
    subset: Account
    ratio: Account
    weighted: Account

    @classmethod
    def of(
        cls, job: Job, crashes: InputLayer, matches: Matches, subset: Floats | None
    ) -> "CountAccounts":
        """The subset has years and losses of its own: it may be some of the years."""

        def account(among: Bools) -> Account:
            found = job.account(crashes, among, "FILTER").less(*matches.lost(among))
            return replace(found, match_distance=job.number("MAX_DISTANCE"))

        wanted, kind = np.asarray(matches.outcome != Outcome.FILTERED), job.condition("SUBSET")
        every = account(wanted)
        return cls(
            every,
            every if subset is None else account(wanted & (subset == 1)).where(kind),
            replace(every, subset=kind),
            replace(every, weight=job.condition("WEIGHT")),
        )

    def where(self, condition: str, counts: Counts) -> "CountAccounts":
        """`condition` has {} for the number of crashes in `counts`, or of those in the subset."""

        def narrowed(account: Account, numbers: Floats) -> Account:
            return account.where(condition.format(f"{np.nansum(numbers):,.0f}"))

        return CountAccounts(
            narrowed(self.crashes, counts.crashes),
            narrowed(self.subset, counts.subset),
            narrowed(self.ratio, counts.crashes),
            narrowed(self.weighted, counts.crashes),
        )
