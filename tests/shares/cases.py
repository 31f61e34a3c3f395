"""Tables of victims with a known truth, and measures of the fits."""

import numpy as np
import pandas
from scipy import special

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.shares.blocks import to_shares
from roadrisk.roadrisk_qgis.models.shares.built_in import normal_log_density
from roadrisk.roadrisk_qgis.models.shares.multinomial import tilt
from roadrisk.roadrisk_qgis.models.shares.structure import ShareModel
from roadrisk.roadrisk_qgis.models.shares.victims import Victims

BRAZIL_CLASSES = ["ilesos", "feridos_leves", "feridos_graves", "mortos"]


def simulate(seed, model=ShareModel.COUNTS, areas=15, periods=8, victims=60, classes=3, sd=0.25):
    """The victims, the true coefficients (of 1, x and kind = b), and the true shares."""
    rng, size, ratios = np.random.default_rng(seed), areas * periods, classes - 1
    area, period = np.divmod(np.arange(size), periods)
    x, kind = rng.normal(1, 2, size), np.where(np.arange(size) % 3 == 0, "b", "a").astype(object)
    beta = np.array([np.linspace(-0.5, -2, ratios), *rng.normal(0, [[0.1], [0.3]], (2, ratios))]).T
    logits = np.vstack([np.zeros(size), beta @ [np.ones(size), x, kind == "b"]]).astype(float)
    if model is ShareModel.COUNTS:
        logits += rng.normal(0, sd, (classes, areas))[:, area]
        logits += rng.normal(0, sd / 3, (classes, periods))[:, period]
        shares = special.softmax(logits + rng.normal(0, sd / 2, logits.shape), axis=0)
        totals = 1 + rng.poisson(victims * rng.lognormal(-0.3, 0.8, areas)[area])
        counts = rng.multinomial(totals, shares.T).T
    else:
        logits[1:] += rng.normal(0, 0.6, size) * (model is ShareModel.SHARED)
        shares = special.softmax(logits, axis=0)
        logits[1:] += rng.normal(0, 0.5, (ratios, size))
        counts = (1e6 * special.softmax(logits, axis=0)).round()
    table = Victims(
        classes=[f"c{k}" for k in range(classes)],
        counts=counts.astype(float),
        covariates=[Covariate("x", x), Covariate("kind", kind)],
        area=area,
        area_labels=area.astype(str).astype(object),
        time=period.astype(float),
        time_labels=period.astype(str).astype(object),
    )
    return table, beta, shares


def brazil(data, hidden_year=None):
    """The state-months with the paper's covariates, and all their counts."""
    months = pandas.read_csv(data / "brazil" / "prf_state_month.csv", parse_dates=["month"])
    table = months.merge(pandas.read_csv(data / "paper-tables" / "brazil_states.csv"), on="uf")
    counts, date = table[BRAZIL_CLASSES].to_numpy(float).T, table.month.dt
    numbers = {"month": date.month, "year": date.year - 2021}
    numbers |= {
        k: table[f"km_{k}"] / table.km_total for k in ("good", "regular", "bad", "very_bad")
    }
    covariates = [Covariate(name, values.to_numpy(float)) for name, values in numbers.items()]
    victims = Victims(
        classes=BRAZIL_CLASSES,
        counts=np.where(date.year == hidden_year, np.nan, counts),
        stated_severe=[2, 3],
        covariates=[*covariates, Covariate("region", table.region.to_numpy(object))],
        area=pandas.factorize(table.uf)[0],
        time=(12 * date.year + date.month).to_numpy(float),
    )
    return victims, counts


def disagreement(ours, stan):
    """Differences of means in Stan's standard deviations, and ratios of standard deviations."""
    pairs = {"coefficients": (ours.coefficients, stan.coefficients)}
    pairs["shares"] = ours.shares.rows, stan.shares.rows
    found = {k: (np.abs(a.mean - b.mean) / b.sd, a.sd / b.sd) for k, (a, b) in pairs.items()}
    a, b = ours.posterior.hyper, stan.posterior.hyper
    return found | {"hyper": (np.abs(a.mean(1) - b.mean(1)) / b.std(1), a.std(1) / b.std(1))}


def forecast_quality(fit, counts):
    """On the rows that were only predicted, given each one's number of victims."""
    prepared, posterior, rng = fit.prepared, fit.posterior, np.random.default_rng(0)
    structure, hidden = posterior.layout.structure, slice(prepared.fitted, None)
    counts, mu = counts[:, prepared.places[hidden]], posterior.mu(prepared.rows.take(hidden))
    spread = np.mean([structure.covariance(hyper, "row") for hyper in posterior.hyper.T], axis=0)
    mean, covariance = (
        mu.mean(axis=2),
        np.array([np.cov(one) + spread for one in mu.swapaxes(0, 1)]),
    )
    totals, dispersion = counts.sum(axis=0), structure.dispersion
    log_score = tilt(counts, mean, covariance.T, dispersion).log_probability

    # The log-ratios' density as a probability of counts, which adds no sampling noise to it.
    patched = np.maximum(counts, 0.5)
    density = normal_log_density(np.log(patched[1:] / patched[0]), mean, covariance.T)
    density += np.log(totals) - np.log(patched).sum(axis=0)

    shares = to_shares(
        mu + rng.multivariate_normal(np.zeros(3), spread, mu.shape[1:]).transpose(2, 0, 1)
    )
    if dispersion > 1:
        shares = rng.gamma(shares * totals[:, None] / (dispersion - 1))
    drawn = rng.multinomial(totals.astype(int), (shares / shares.sum(axis=0)).T).T
    # Ties are split at random, or small counts would be covered too often.
    rank = (drawn + rng.random(drawn.shape) < (counts + rng.random(counts.shape))[..., None]).mean(
        2
    )
    inside = np.abs(rank - 0.5) <= 0.45
    return {
        "log_score": log_score.mean(),
        "density_score": density.mean(),
        "coverage_90": inside.mean(),
        "by_class": inside.mean(axis=1),
        "small_rows": inside[:, totals <= np.quantile(totals, 0.25)].mean(),
    }
