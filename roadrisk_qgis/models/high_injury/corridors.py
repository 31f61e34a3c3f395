"""The high-injury network: the stretches of road where a sliding window finds most harm."""

import heapq
from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Bools, Floats, Geometries, Ints, Labels, expand
from ..compiled import kernel
from ..errors import InputError
from ..limits import MAX_STEPS_PER_WINDOW
from ..progress import SILENT, Progress, in_background, on_threads
from ..roads.crash_counts import Matches, match_crashes
from ..roads.graph import build_graph
from .cells import RouteCells

_HALVINGS = 3
_CONCENTRATED = 1.5
"""Corridors should hold at least this many times their share of unseen crashes."""


@dataclass(frozen=True)
class CorridorSettings:
    """Lengths are in metres, and `length_share` is the share of the roads to choose."""

    window: float = 1000.0
    step: float = 100.0
    length_share: float = 0.1
    max_distance: float = 25.0
    tolerance: float = 1.0
    seed: int = 0


@dataclass(frozen=True)
class Corridors:
    """The worst first."""

    geometry: Geometries
    name: Labels
    route: Labels
    length: Floats
    crashes: Floats
    harm: Floats
    per_km: Floats
    """Harm per km, with a corridor shorter than the window taken as that long."""


@dataclass(frozen=True)
class Curve:
    """The share of the harm on each share of the length, the worst roads first."""

    length: Floats
    harm: Floats
    unseen_harm: Floats
    """The same for roads chosen with half of the crashes, and scored on the other half."""

    def at(self, length_share: float) -> tuple[float, float]:
        """The shares of the harm, and of the unseen harm, on the worst `length_share` of roads."""
        seen, unseen = (
            np.interp(length_share, self.length, c) for c in (self.harm, self.unseen_harm)
        )
        return float(seen), float(unseen)


@dataclass(frozen=True)
class HighInjuryNetwork:
    """The chosen corridors, and how much of the harm on all roads they hold."""

    settings: CorridorSettings
    corridors: Corridors
    matches: Matches
    curve: Curve
    total_length: float
    total_harm: float
    weighted: bool

    @property
    def road_share(self) -> float:
        """The corridors' length / the length of all roads."""
        return float(self.corridors.length.sum() / self.total_length)

    @property
    def harm_share(self) -> float:
        """The harm on the corridors / the harm on all roads."""
        return float(self.corridors.harm.sum() / self.total_harm)

    @property
    def unseen_share(self) -> float:
        """What as much road, chosen with half of the crashes, holds of the other half's harm."""
        return self.curve.at(self.road_share)[1]

    @property
    def corridor_shares(self) -> Floats:
        """Each corridor's share of the harm on all roads."""
        return self.corridors.harm / self.total_harm

    @property
    def is_concentrated(self) -> bool:
        """Whether the worst roads hold at least 1.5 times their share of unseen harm."""
        # Past half of the roads no choice can hold much more than its share, so judge the first.
        judged = min(self.road_share, 0.2)
        return self.curve.at(judged)[1] >= _CONCENTRATED * judged

    @property
    def ran_out_of_crashes(self) -> bool:
        """Whether the corridors hold all the harm on far less road than was asked for."""
        return self.road_share < 0.8 * self.settings.length_share and self.harm_share > 0.999


def find_high_injury_network(
    roads: Geometries,
    crashes: Geometries,
    settings: CorridorSettings,
    routes: Labels | None = None,
    weights: Floats | None = None,
    wanted: Bools | None = None,
    progress: Progress = SILENT,
) -> HighInjuryNetwork:
    """The windows with most harm per metre, up to a share of the length, merged into corridors.

    Harm is the sum of the weights of the `wanted` crashes. `routes` names each road's route.
    """
    _check(settings)
    graph = build_graph(roads, settings.tolerance, None, progress.part(0, 0.3))
    width = round(settings.window / settings.step)
    cells = in_background(
        lambda: RouteCells.of(graph, routes, settings.window / width), progress.held(0.3)
    )
    parts = graph.lines.parts
    matches = match_crashes(parts, crashes, settings.max_distance, wanted, progress.part(0.4, 0.6))
    counted = np.flatnonzero(matches.matched)
    harm = np.ones(len(counted)) if weights is None else weights[counted]
    if not harm.sum() > 0:
        raise InputError(
            "No crash with a weight above zero lies on a road. Check the filter, the weight, the "
            "distance and the layers' CRS."
        )
    cell = in_background(
        lambda: cells.at(crashes[counted], matches.road[counted]), progress.held(0.6)
    )
    order = np.lexsort((harm, cell))  # So that the halves do not depend on the order of the rows.
    cell, harm = cell[order], harm[order]

    def by_cell(values: Floats) -> Floats:
        return np.bincount(cell, values, len(cells.route)).astype(np.float64)

    def ranked(values: Floats) -> Ints:
        return _turns(values, cells.length, cells.route, width, settings.window)

    grid = np.linspace(0, 1, 1001)

    def caught(turn: Ints, values: Floats) -> Floats:
        shares = (
            np.append(0, np.cumsum(np.bincount(turn, v))) / v.sum() for v in (cells.length, values)
        )
        return np.asarray(np.interp(grid, *shares))

    def caught_unseen(seen: Bools) -> Floats:
        return caught(ranked(by_cell(np.where(seen, harm, 0))), by_cell(np.where(seen, 0, harm)))

    total = by_cell(harm)
    turn = in_background(lambda: ranked(total), progress.held(0.65))
    rng = np.random.default_rng(settings.seed)
    halves = [rng.permutation(len(harm)) % 2 == 1 for _ in range(_HALVINGS)]
    unseen = on_threads(
        caught_unseen,
        [seen for half in halves for seen in (half, ~half) if harm[~seen].any()],
        progress.part(0.7, 0.9),
    )
    curve = Curve(grid, caught(turn, total), np.mean(unseen, axis=0))

    covered = np.cumsum(np.bincount(turn, cells.length)) / cells.length.sum()
    with_harm = turn[total > 0].max() + 1
    taken = int(np.clip(np.searchsorted(covered, settings.length_share + 1e-9), 1, with_harm))
    crash_counts = by_cell(np.ones(len(cell)))
    corridors = in_background(
        lambda: _merge(cells, turn < taken, crash_counts, total, settings.window),
        progress.held(0.9),
    )
    totals = float(cells.length.sum()), float(harm.sum())
    return HighInjuryNetwork(settings, corridors, matches, curve, *totals, weights is not None)


def _check(settings: CorridorSettings) -> None:
    if not 0 < settings.length_share <= 1:
        raise InputError(
            f"LENGTH_SHARE is a share above 0 and up to 1, not {settings.length_share:g}. "
            "For 10% of the roads, write 0.1."
        )
    if not 1 <= settings.window / settings.step <= MAX_STEPS_PER_WINDOW:
        raise InputError(
            f"WINDOW must be from 1 to {MAX_STEPS_PER_WINDOW} times STEP. Both are in metres."
        )


@kernel
def _turns(harm: Floats, length: Floats, route: Ints, width: int, window: float) -> Ints:
    """The turn at which each cell joins the network. Cells that never do share the last turn.

    Windows of `width` cells join by falling harm per metre. One that overlaps earlier ones is
    worth no more than what it adds, or else every cluster would trail a window of empty road.
    """
    count = len(harm)
    queue = []
    for start in range(count):
        stop = start + 1
        while stop < min(start + width, count) and route[stop] == route[start]:
            stop += 1
        # A route shorter than the window is one window, and its harm is spread over a whole one.
        if stop - start == width or start == 0 or route[start - 1] != route[start]:
            total = harm[start:stop].sum()
            if total > 0:
                queue.append((-total / window, start, stop))
    heapq.heapify(queue)

    turn, turns = np.full(count, -1), 0
    while queue:
        worth, start, stop = heapq.heappop(queue)
        cells, new_harm, new_length = 0, 0.0, 0.0
        for cell in range(start, stop):
            if turn[cell] < 0:
                cells += 1
                new_harm += harm[cell]
                new_length += length[cell]
        if not cells:
            continue
        closes_gap = turn[start] >= 0 and turn[stop - 1] >= 0
        if not closes_gap and new_harm / new_length < -worth * (1 - 1e-9):
            if new_harm > 0:
                heapq.heappush(queue, (-new_harm / new_length, start, stop))
            continue
        for cell in range(start, stop):
            if turn[cell] < 0:
                turn[cell] = turns
        turns += 1
    return np.where(turn < 0, turns, turn)


def _merge(
    cells: RouteCells, chosen: Bools, crashes: Floats, harm: Floats, window: float
) -> Corridors:
    """Each run of chosen cells along a route is a corridor."""
    linked = chosen[1:] & chosen[:-1] & (np.diff(cells.route) == 0)
    first = np.flatnonzero(chosen & ~np.append(False, linked))
    last = np.flatnonzero(chosen & ~np.append(linked, False))
    run = expand(last - first + 1)[0]
    length, count, total = (np.bincount(run, v[chosen]) for v in (cells.length, crashes, harm))
    per_km = 1000 * total / np.maximum(length, window)
    # In single precision, so that rounding errors do not decide between equal corridors.
    order = np.argsort(-per_km.astype(np.float32), kind="stable")
    first, last = first[order], last[order]
    routes = cells.names[cells.route[first]]
    parts, owner = shapely.get_parts(
        shapely.line_merge(cells.stretches(first, last)), return_index=True
    )
    geometry = shapely.multilinestrings(parts, indices=owner, out=np.full(len(first), None))
    return Corridors(
        geometry, _names(routes), routes, *np.array([length, count, total, per_km])[:, order]
    )


def _names(routes: Labels) -> Labels:
    """A route's second worst corridor is 'Main Street (2)'."""
    seen: Counter[str] = Counter()
    names = []
    for rank, route in enumerate(routes, 1):
        seen[route] += 1
        numbered = f"{route} ({seen[route]})" if seen[route] > 1 else route
        names.append(numbered if route else f"Corridor {rank}")
    return np.array(names, dtype=object)
