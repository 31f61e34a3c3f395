"""Which predicts best: the regression alone, straight-line kriging or kriging along roads."""

from dataclasses import dataclass
from enum import Enum
from itertools import permutations

from .validation import Lead, LeaveOneOut, Measures, rmse_gain


class Rival(Enum):
    """The three models, which share their features, covariates and kind of noise."""

    ALONE = "Regression alone"
    STRAIGHT = "Straight-line kriging"
    NETWORK = "Network kriging"


@dataclass(frozen=True)
class Contest:
    """The rivals' leave-one-out measures, and each one's lead in log score over each other."""

    measures: dict[Rival, Measures]
    leads: dict[tuple[Rival, Rival], Lead]
    winner: Rival
    gain_over_straight: float
    """The part of the straight lines' error that following the roads removes."""

    @classmethod
    def of(cls, alone: LeaveOneOut, straight: LeaveOneOut, network: LeaveOneOut) -> "Contest":
        """The winner has the highest log score."""
        left_out = {Rival.ALONE: alone, Rival.STRAIGHT: straight, Rival.NETWORK: network}
        measures = {rival: one.measures() for rival, one in left_out.items()}
        leads = {(a, b): Lead.of(left_out[a], left_out[b]) for a, b in permutations(Rival, 2)}
        winner = max(measures, key=lambda rival: measures[rival].log_score)
        return cls(measures, leads, winner, rmse_gain(network, straight))

    @property
    def close_behind(self) -> list[Rival]:
        """The losers over which the winner's lead is no more than noise."""
        losers = (rival for rival in Rival if rival is not self.winner)
        return [rival for rival in losers if not self.leads[self.winner, rival].beyond_noise]

    @property
    def network_is_beaten(self) -> bool:
        """Whether another model leads kriging along roads by more than noise."""
        return Rival.NETWORK not in (self.winner, *self.close_behind)
