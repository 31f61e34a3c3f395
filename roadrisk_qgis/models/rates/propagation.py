"""The posterior of the coefficients and effects, for given hyperparameters.

The Laplace approximation is biased where counts are small. Expectation propagation (Minka, 2001)
starts from it, and adjusts a normal stand-in for each count, its site, until the approximation
has the same mean and variance for that row as it would with the count's true likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints
from ..errors import InputError
from ..latent.counts import CountLikelihood
from ..latent.model import LatentModel, Prior
from ..progress import Progress
from .model import Hyperparameters, RateModel

TOLERANCE = 0.05
"""In posterior SDs: how far a row's mean or SD may be from that under its true likelihood."""
_MAX_SWEEPS = 60


@dataclass(frozen=True)
class SiteApproximations:
    """Each counted row as a normal observation of its log rate."""

    precision: Floats
    pull: Floats
    """The observation times its precision."""


@dataclass(frozen=True)
class Conditional:
    """The posterior given one point of the hyperparameters."""

    log_evidence: float
    mean: Floats
    variance: Floats
    """Of each row's log mu, given the other rows."""
    log_predictive: Floats
    """Of each count, given the other rows."""
    coefficients: Floats
    covariance: Floats
    mismatch: float


class Propagation:
    """The state holds the area effects, then the ICAR field u, then the time effects."""

    def __init__(self, model: RateModel) -> None:
        self.model = model
        areas, times, rows = model.areas, model.times, len(model.counts)
        self._time_start = areas.count + areas.linked if areas else 0
        # The solver wants at least one effect, so a plain regression has one that no row uses.
        self._size = max(self._time_start + (times.count if times else 0), 1)
        design = sparse.csr_matrix((rows, self._size))
        constraints = None
        if areas:
            design += self._picks(np.arange(rows), areas.area, rows)
            smooth = areas.count + np.arange(areas.linked)
            constraints = self._picks(areas.component, smooth, len(areas.component_sizes))
        if times:
            design += self._picks(np.arange(rows), self._time_start + times.period, rows)
        structure = self.prior(dict.fromkeys(model.hyperparameters, 0.5)).precision
        self._latent = LatentModel(
            design, structure, model.matrix, model.prior_sd**-2, model.prior_mean, constraints
        )
        self._state: Floats | None = None

    def counts(self, hyper: Hyperparameters) -> CountLikelihood:
        """The counted rows' likelihood, at these hyperparameters."""
        model = self.model
        return CountLikelihood(model.counts[model.counted], model.shape(hyper), model.max_log_count)

    def prior(self, hyper: Hyperparameters) -> Prior:
        """A sum of terms  weight (x[one] - factor x[other]) ** 2."""
        areas, times = self.model.areas, self.model.times
        terms: list[tuple[Ints, Ints, Floats, Floats]] = []
        log_determinant = 0.0
        if areas:
            rho, every = hyper.get("rho", 0.0), np.arange(areas.count)
            linked = every < areas.linked
            shared = np.where(linked, rho, 0.0)  # An island has no u to lean on.
            own = 1 / (hyper["sigma"] ** 2 * (1 - shared))
            partner = np.where(linked, every + areas.count, every)
            terms.append((every, partner, hyper["sigma"] * np.sqrt(shared), own))
            one, other = areas.pairs + areas.count
            terms.append((one, other, np.ones(len(one)), areas.scaling[areas.pairs[0]]))
            log_determinant += np.log(own).sum()
        if times:
            kept, own = times.steps(hyper)
            every = np.arange(times.count)
            terms.append(
                (self._time_start + every, self._time_start + (every - 1).clip(0), kept, own)
            )
            log_determinant += np.log(own).sum()
        if not terms:
            return Prior(sparse.identity(1, format="csc"), 0.0)
        one, other, factor, weight = map(np.concatenate, zip(*terms, strict=True))
        values = np.concatenate([weight, weight * factor**2, -weight * factor, -weight * factor])
        places = np.concatenate([one, other, one, other]), np.concatenate([one, other, other, one])
        return Prior(sparse.csc_matrix((values, places), (self._size,) * 2), log_determinant)

    def laplace(
        self, hyper: Hyperparameters, progress: Progress
    ) -> tuple[float, SiteApproximations]:
        """The Laplace approximation's log evidence, and its sites."""
        counts, counted = self.counts(hyper), self.model.counted
        offset, prior = self.model.log_exposure[counted], self.prior(hyper)

        def likelihood(log_rate: Floats) -> tuple[float, Floats, Floats]:
            total, slopes, curvatures = counts.newton_terms(log_rate[counted] + offset)
            return total, self._padded(slopes), self._padded(curvatures)

        if self._state is None:
            guess, weight = counts.rough_normal()
            rough = self._padded(guess - offset), self._padded(weight)
            self._state = self._latent.fit_normal(prior, *rough, progress).state
        fit = self._latent.fit(prior, likelihood, self._state, progress)
        self._state, mode = fit.state, fit.predictor[counted]
        _, slopes, curvatures = counts.newton_terms(mode + offset)
        return fit.log_marginal, SiteApproximations(curvatures, slopes + curvatures * mode)

    def coefficients(
        self, hyper: Hyperparameters, sites: SiteApproximations, progress: Progress
    ) -> tuple[Floats, Floats]:
        """Their mean and covariance, with the sites as they are."""
        weights = sites.precision.clip(1e-10)
        observed = self._padded(sites.pull / weights), self._padded(weights)
        fit = self._latent.fit_normal(self.prior(hyper), *observed, progress)
        return fit.coefficients, fit.covariance.of_coefficients

    def refine(
        self, hyper: Hyperparameters, sites: SiteApproximations, progress: Progress
    ) -> tuple[Conditional, SiteApproximations]:
        """Update all sites at once until they agree with the counts. `progress` is only polled."""
        latent, counted, offset = self._latent, self.model.counted, self.model.log_exposure
        counts, prior = self.counts(hyper), self.prior(hyper)
        prior_pull = np.append(np.zeros(self._size), latent.fixed_precision * latent.fixed_mean)
        damping, previous = 1.0, np.inf
        for _ in range(_MAX_SWEEPS):
            covariance = latent.covariance(prior.precision, self._padded(sites.precision), progress)
            pull = latent.transposed(self._padded(sites.pull)) + prior_pull
            state = covariance.times(pull)
            means, variances = latent.predictor(state), covariance.predictor_variances(progress)
            mean, variance = means[counted].copy(), variances[counted].copy()

            # The cavity is the posterior without the row's own site.
            cavity_variance = 1 / (1 / variance - sites.precision).clip(1e-3)
            cavity_mean = mean - cavity_variance * (sites.pull - sites.precision * mean)
            tilted = counts.tilt(cavity_mean + offset[counted], cavity_variance)
            true_mean, true_variance = tilted.moments()
            true_mean -= offset[counted]
            true_variance = np.minimum(true_variance, cavity_variance)
            precision = 1 / true_variance - 1 / cavity_variance
            better = SiteApproximations(
                precision, (true_mean - cavity_mean) / cavity_variance + precision * true_mean
            )

            # Errors too small to see in any row can add up, and move the coefficients.
            left = better.pull - sites.pull - (better.precision - sites.precision) * mean
            drift = covariance.times(latent.transposed(self._padded(left)))[self._size :]
            mismatch = max(
                np.abs((true_mean - mean) / np.sqrt(variance)).max(),
                np.abs(np.sqrt(true_variance / variance) - 1).max(),
                np.abs(drift / np.sqrt(covariance.of_coefficients.diagonal())).max() / 2,
            )
            if mismatch < TOLERANCE:
                break
            damping, previous = damping * (0.6 if mismatch > previous else 1.0), mismatch
            sites = SiteApproximations(
                sites.precision + damping * (better.precision - sites.precision),
                sites.pull + damping * (better.pull - sites.pull),
            )
        else:
            raise InputError(
                f"The built-in engine did not converge for the model {self.model.name}: it stayed "
                f"{mismatch:.2f} posterior SDs off. Look for extreme values, or choose Stan."
            )

        # The normal model's evidence, with each site's integral exchanged for the count's.
        effects, shift = state[: self._size], state[self._size :] - latent.fixed_mean
        penalty = effects @ (prior.precision @ effects) + latent.fixed_precision @ shift**2
        exchange = np.log(cavity_variance / variance) + (mean - cavity_mean) ** 2 / cavity_variance
        doubled = prior.log_determinant - covariance.log_determinant - penalty + exchange.sum()
        means[counted], variances[counted] = cavity_mean, cavity_variance
        return Conditional(
            float(doubled / 2 + tilted.log_integral.sum()),
            means + offset,
            variances,
            tilted.log_integral,
            state[self._size :] + drift,
            covariance.of_coefficients,
            float(mismatch),
        ), better

    def _padded(self, of_counted: Floats) -> Floats:
        return np.append(of_counted, np.zeros(len(self.model.counts) - len(of_counted)))

    def _picks(self, rows: Ints, columns: Ints, height: int) -> sparse.csr_matrix:
        return sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (height, self._size))
