"""From rows to rates: choose a model, fit it with and without the extra covariates, check it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np
from scipy import special

from ..arrays import Floats, scatter
from ..bayes.scores import Criterion, Ranked, Score, compare
from ..bayes.stan import Sampling
from ..blas import one_blas_thread
from ..design import Covariate
from ..errors import InputError
from ..progress import SILENT, Progress
from .adjacency import AreaGraph
from .built_in import BuiltIn
from .checks import Checks, check
from .effects import EffectEstimate, Priors, RateEffect, Regressors
from .model import RateModel, Timeline
from .nuts import Nuts
from .observations import RateObservations, RateRows, area_graph, select_rows
from .posterior import Expected, RatePosterior
from .summaries import RateSeries, RateVerdicts

WITHOUT_EXTRA, WITH_EXTRA = "Without the extra covariates", "With the extra covariates"
HARMLESS_EXTRA_SD = 0.1
_CONFLICTING_SDS = 4


class Family(Enum):
    """The distribution of the counts. BEST leaves it to leave-one-out prediction."""

    BEST = "best"
    POISSON = "Poisson"
    NEGATIVE_BINOMIAL = "negative binomial"


class Spatial(Enum):
    """The areas' effects. BEST leaves it to leave-one-out prediction."""

    BEST = "best"
    NONE = "none"
    BYM2 = "BYM2"


@dataclass(frozen=True)
class RateSettings:
    """Which models to try, their priors, and the engine."""

    family: Family = Family.BEST
    spatial: Spatial = Spatial.BEST
    time_effect: bool = True
    priors: Priors = field(default_factory=Priors)
    max_log_count: float | None = None
    sampling: Sampling | None = None
    """None for the built-in engine."""
    seed: int = 0


@dataclass(frozen=True)
class Fitted:
    """One model's posterior, with its columns and its predictive score."""

    posterior: RatePosterior
    regressors: Regressors
    score: Score

    @property
    def effects(self) -> list[RateEffect]:
        """The covariates' rate ratios."""
        return self.regressors.effects(self.posterior.coefficients)

    @property
    def parameters(self) -> dict[str, EffectEstimate]:
        """The intercept where all transformed covariates are zero, and the hyperparameters."""
        intercept = self.regressors.uncentred(self.posterior.coefficients)[:, 0]
        draws = {"intercept": intercept, **self.posterior.hyperparameters}
        return {name: EffectEstimate.of(values) for name, values in draws.items()}

    @property
    def prior_conflict(self) -> tuple[str, float] | None:
        """The term that ends most prior SDs from its prior mean, and how many, if over 4."""
        model, means = self.posterior.model, self.posterior.coefficients.mean(axis=0)
        strain = np.abs(means - model.prior_mean) / model.prior_sd
        term = self.regressors.design.column_labels[int(strain.argmax())]
        return (term, float(strain.max())) if strain.max() > _CONFLICTING_SDS else None


@dataclass(frozen=True)
class RateFit:
    """The chosen model with its estimates and checks, and the models that it beat."""

    data: RateObservations
    rows: RateRows
    settings: RateSettings
    graph: AreaGraph | None
    candidates: dict[str, Score]
    """The kinds of model that were tried, by name."""
    variants: dict[str, Fitted]
    """The chosen kind without and with the extra covariates; empty if there are none."""
    chosen: Fitted
    expected: Expected
    """In the order of `rows`."""
    checks: Checks

    @property
    def verdicts(self) -> RateVerdicts:
        """Of the counted rows, against the overall rate."""
        return RateVerdicts.of(self.expected.p_above[: len(self.rows.counted)])

    @property
    def relative_risk(self) -> Floats:
        """Each row's expected count / (exposure * overall rate)."""
        return self.expected.mean / self.rows.exposure / self.rows.overall_rate

    @property
    def series(self) -> RateSeries | None:
        """The rate period by period, if there are several."""
        return RateSeries.of(self.rows, self.expected)

    def ranked_candidates(self, criterion: Criterion) -> list[Ranked]:
        """The kinds of model, best first."""
        return compare(self.candidates, criterion)

    def ranked_variants(self, criterion: Criterion) -> list[Ranked]:
        """With and without the extra covariates, best first. There must be some."""
        return compare({name: one.score for name, one in self.variants.items()}, criterion)

    def by_input_row(self, values: Floats) -> Floats:
        """Values in the order of `rows` put in that of the input, with NaN for rows left out."""
        return scatter(values, self.rows.source, len(self.data.count.values))

    def count_interval(self) -> Floats:
        """For the rows without a count: the central 95% of the count that will be seen.

        Takes the expected count as a gamma variable, which makes the count negative binomial.
        """
        counted = len(self.rows.counted)
        mean, variance = self.expected.mean[counted:], self.expected.sd[counted:] ** 2
        shape = (mean**2 / variance.clip(1e-300)).clip(1e-3, 1e9)
        ends = np.full((2, len(self.rows.source)), np.nan)
        for end, share in zip(ends, (0.025, 0.975), strict=True):
            low, high = np.full(len(mean), -1.0), np.ceil(mean + 7 * np.sqrt(mean + variance))
            for _ in range(int(np.log2(high.max(initial=1) + 1)) + 2):
                middle = np.ceil((low + high) / 2)
                enough = special.betainc(shape, middle + 1, shape / (shape + mean)) >= share
                low, high = np.where(enough, low, middle), np.where(enough, middle, high)
            end[counted:] = high
        return ends


@one_blas_thread()
def fit_rates(
    data: RateObservations, settings: RateSettings, progress: Progress = SILENT
) -> RateFit:
    """Fit each kind of model that the settings allow, and keep the one that predicts best."""
    rows = select_rows(data)
    graph = _graph(data, rows, settings, progress.part(0, 0.05))
    timeline = None if rows.time is None else Timeline.of(rows.time)
    kinds = _kinds(rows, graph, timeline, settings)

    def fit(kind: _Kind, covariates: Sequence[Covariate], stan: bool, step: Progress) -> Fitted:
        columns = Regressors.of(covariates, rows, settings.priors)
        cap = np.inf if settings.max_log_count is None else settings.max_log_count
        model = RateModel(
            rows.counts, np.log(rows.exposure), columns.matrix, columns.prior_mean, columns.prior_sd
        )
        model = replace(model, max_log_count=cap, **vars(kind))
        posterior: RatePosterior
        if stan and settings.sampling:
            posterior = Nuts(model, settings.sampling, step.part(0, 0.8))
        else:
            posterior = BuiltIn(model, settings.seed, step.part(0, 0.8))
        return Fitted(posterior, columns, posterior.score(step.part(0.8, 1)))

    # The built-in engine chooses the kind of model, for Stan too, which then samples only that.
    everything, several = [*data.covariates, *data.extra_covariates], len(kinds) > 1
    middle = 0.15 if settings.sampling and several else 0.5 if data.extra_covariates else 0.8
    choosing, sampling = progress.part(0.05, middle), progress.part(middle, 0.85)
    tried = [
        fit(
            kind, everything, not several, choosing.part(done / len(kinds), (done + 1) / len(kinds))
        )
        for done, kind in enumerate(kinds)
    ]
    best = _choose(tried)
    chosen, candidates = tried[best], {one.posterior.model.name: one.score for one in tried}
    del tried
    share = 0.0
    if settings.sampling and several:
        share = 0.5 if data.extra_covariates else 1.0
        chosen = fit(kinds[best], everything, True, sampling.part(0, share))
    variants = {}
    if data.extra_covariates:
        smaller = fit(kinds[best], data.covariates, True, sampling.part(share, 1))
        variants = {WITHOUT_EXTRA: smaller, WITH_EXTRA: chosen}
        chosen = max(variants.values(), key=lambda one: one.score.elpd_loo)
    threshold = rows.overall_rate * rows.exposure
    expected = chosen.posterior.expected(threshold, progress.part(0.85, 0.95))
    checks = check(
        chosen.posterior, expected.mean, graph, timeline, settings.seed, progress.part(0.95, 1)
    )
    return RateFit(data, rows, settings, graph, candidates, variants, chosen, expected, checks)


@dataclass(frozen=True)
class _Kind:
    negative_binomial: bool
    areas: AreaGraph | None
    times: Timeline | None


def _graph(
    data: RateObservations, rows: RateRows, settings: RateSettings, progress: Progress
) -> AreaGraph | None:
    try:
        return area_graph(rows, data.polygons, progress)
    except InputError:
        if settings.spatial is Spatial.NONE:  # It would only have served a check.
            return None
        raise


def _kinds(
    rows: RateRows, graph: AreaGraph | None, timeline: Timeline | None, settings: RateSettings
) -> list[_Kind]:
    family, spatial = settings.family, settings.spatial
    if spatial is Spatial.BYM2 and not (graph and graph.linked):
        raise InputError(
            "BYM2 needs areas that touch each other, and there are none. Use a layer of polygons "
            "as the input, or set AREAS and AREA_ID; or set SPATIAL to best."
        )
    times = timeline if settings.time_effect else None
    usable = graph if graph and (graph.linked or rows.is_panel) else None
    areas: list[AreaGraph | None] = [] if spatial is Spatial.BYM2 else [None]
    if usable is not None and spatial is not Spatial.NONE:
        areas.append(usable)
    if settings.max_log_count is not None and (times or any(areas)):
        raise InputError(
            "MAX_LOG_COUNT is for the published models, which have no area or time effects. "
            "Set SPATIAL and TEMPORAL to none, or leave MAX_LOG_COUNT empty."
        )
    kinds = []
    for effects in areas:
        if family is not Family.NEGATIVE_BINOMIAL:
            kinds.append(_Kind(False, effects, times))
        # With one row per area, BYM2 has the negative binomial's extra variation already.
        redundant = effects is not None and not rows.is_panel
        if family is Family.NEGATIVE_BINOMIAL or (family is Family.BEST and not redundant):
            kinds.append(_Kind(True, effects, times))
    return kinds


def _choose(tried: list[Fitted]) -> int:
    """The best LOO score, but never a Poisson model whose narrow intervals rest on luck.

    Few or small counts cannot show extra variation, and Poisson then often wins by a hair.
    """

    def is_safe(model: RateModel) -> bool:
        if model.negative_binomial or (model.alone_in_area | model.alone_in_period).mean() > 0.5:
            return True
        return all(
            np.quantile(other.posterior.hyperparameters["extra_sd"], 0.975) < HARMLESS_EXTRA_SD
            for other in tried
            if other.posterior.model.negative_binomial
            and other.posterior.model.areas is model.areas
        )

    safe = [index for index, one in enumerate(tried) if is_safe(one.posterior.model)]
    return max(safe, key=lambda index: tried[index].score.elpd_loo)
