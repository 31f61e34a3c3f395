"""The bayesianrates tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..framework import bayes_parameters as bayes
from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f
from . import inputs as rate_inputs

if TYPE_CHECKING:
    from ...roadrisk_qgis.models.rates.fitting import RateSettings
    from ..framework.job import Job


class BayesianRates(Tool):
    tool_id = "bayesianrates"
    title = "Bayesian crash rates"
    group_id = "rates"
    keywords = (
        "bayesian, rate, poisson, negative binomial, bym2, smoothing, forecast, weather, stan"
    )
    explanation = (
        "Estimates each area's or period's underlying crash rate, and says which are really high.",
        "A raw rate from few crashes is mostly chance. The model steadies it with what the "
        "covariates, the neighbouring areas and the nearby periods say, and gives an interval. "
        "Judge a high rate by p_exceed, the probability that it is above the overall rate.",
        "By default the tool tries Poisson, negative binomial and spatial (BYM2) models, and keeps "
        "the one that best predicts left-out rows. Rows without a count are predicted, which "
        "gives forecasts and what-if scenarios.",
    )
    example = (
        "on the output of Count crashes by area and period, model crashes with the exposure "
        "population, the duration days and the period period; give temperature and rain as extra "
        "covariates to see whether weather explains anything."
    )
    fields = {"OUTPUT": f.RATES, "PROBABILITY": f.RATES}

    def define(self) -> Iterator[Definition]:
        yield p.layer(
            "INPUT", "Table or areas", "A row per area, per period, or per both.", p.ANY_TABLE
        )
        yield p.field("COUNT", "Crash count", "Whole numbers. Rows without one are predicted.")
        yield p.field(
            "EXPOSURE",
            "Exposure",
            "What the rate is per, such as population or vehicle-km. Without it, maps show counts.",
            optional=True,
        )
        yield p.field(
            "DURATION",
            "Duration",
            "How long each row was observed, such as days. It multiplies the exposure.",
            optional=True,
        )
        yield p.number(
            "RATE_PER",
            "Rate per",
            "Units of exposure, such as 100000. By default a power of ten that suits the data.",
            least=1e-6,
        )
        yield p.fields(
            "COVARIATES",
            "Covariates",
            "Fields that may explain the rate. Amounts with a long upper tail enter as logarithms, "
            "other numbers as z-scores, and text as classes.",
        )
        yield p.fields(
            "EXTRA_COVARIATES",
            "Extra covariates to test",
            "The model is fitted with and without these, and the better one is mapped.",
        )
        yield bayes.period_parameter()
        yield from bayes.area_parameters()
        yield from p.advanced(*_model_parameters(), *rate_inputs.transform_parameters())
        yield from bayes.engine_parameters()
        yield p.features_output(
            "OUTPUT", "Rates", "The input's rows, with their fields and estimates.", p.ANY_TABLE
        )
        yield p.features_output(
            "PROBABILITY",
            "Probability of a high rate",
            "The same features, styled by p_exceed.",
            p.ANY_TABLE,
            optional=True,
        )
        yield p.file_output(
            "DRAWS",
            "Posterior draws",
            "A row per draw of the coefficients and the variance parameters.",
            "CSV files (*.csv)",
            optional=True,
            by_default=False,
        )
        yield from p.report_outputs()
        yield p.number_output("ELPD_LOO", "Leave-one-out log predictive score (higher is better)")
        yield p.number_output("WAIC", "WAIC, on the scale of ELPD_LOO")
        yield p.number_output("R2", "R² of the counts against fitted")
        yield p.number_output("R2_LOO", "R² of the counts, each predicted from the other rows")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.design import describe_left_out
        from ...roadrisk_qgis.models.rates.fitting import fit_rates
        from ...roadrisk_qgis.models.rates.units import RateUnit
        from .layers import rate_fields, rate_symbologies
        from .report import bayesian_rates_report, write_draws

        settings = _settings(job)
        rows, observations = rate_inputs.read_observations(job, job.step("Reading", 0, 0.1))
        job.rests_on(rows.table, job.text("COUNT"))
        fit = fit_rates(observations, settings, job.step("Fitting", 0.1, 0.8))
        if fit.rows.left_out:
            job.warn(f"Rows left out: {describe_left_out(fit.rows.left_out)}.")

        writing = job.step("Writing", 0.8, 1)
        count, exposure, duration = map(job.text, ["COUNT", "EXPOSURE", "DURATION"])
        per = job.optional_number("RATE_PER")
        unit = RateUnit.of(count, exposure, duration, per, fit.rows.overall_rate)
        fields = rate_fields(fit, unit)
        features = rows.features(fields, writing.held())
        by_value, by_probability = rate_symbologies(fields, unit)
        job.outputs.features("OUTPUT", features, by_value, writing.part(0, 0.3))
        job.outputs.features("PROBABILITY", features, by_probability, writing.part(0.3, 0.6))
        if job.outputs.wanted("DRAWS"):
            write_draws(job.outputs.stage("DRAWS"), fit)
        job.outputs.report(bayesian_rates_report(fit, unit), writing.part(0.6, 1))
        score = fit.chosen.score
        return {
            "ELPD_LOO": score.elpd_loo,
            "WAIC": score.elpd_waic,
            "R2": fit.checks.r2,
            "R2_LOO": fit.checks.held_out_r2,
        }


def _model_parameters() -> Iterator[p.Parameter]:
    yield p.choice(
        "FAMILY",
        "Distribution of the counts",
        "Real counts mostly vary more than Poisson allows, and its intervals are then too narrow.",
        ["Best", "Poisson", "Negative binomial"],
    )
    yield p.choice(
        "SPATIAL",
        "Area effects",
        "BYM2 gives each area an effect that it partly shares with the areas that it touches.",
        ["Best", "None", "BYM2"],
    )
    yield p.choice(
        "TEMPORAL",
        "Time effect",
        "With a period field: an effect for each period, which is like that of the one before.",
        ["Autoregressive", "None"],
    )
    yield p.number(
        "INTERCEPT_MEAN",
        "Prior mean of the intercept",
        "The log count per unit of exposure where all transformed covariates are zero. By "
        "default the prior is weak, and centred on the overall rate.",
    )
    yield p.number("INTERCEPT_SD", "Prior SD of the intercept", "Goes with its mean.", least=0)
    yield p.number(
        "COEFFICIENT_SD",
        "Prior SD of the coefficients",
        "Per unit of each transformed covariate. By default 2.5 per standard deviation of it.",
        least=0,
    )
    yield p.number(
        "MAX_LOG_COUNT",
        "Clamp on the log expected count",
        "Only to reproduce published models: 6.7 lets no expected count pass 812.",
    )


def _settings(job: "Job") -> "RateSettings":
    from ...roadrisk_qgis.models.rates.effects import Priors
    from ...roadrisk_qgis.models.rates.fitting import Family, RateSettings, Spatial

    priors = map(job.optional_number, ["INTERCEPT_MEAN", "INTERCEPT_SD", "COEFFICIENT_SD"])
    return RateSettings(
        family=job.choice("FAMILY", list(Family)),
        spatial=job.choice("SPATIAL", list(Spatial)),
        time_effect=job.choice("TEMPORAL", [True, False]),
        priors=Priors(*priors),
        max_log_count=job.optional_number("MAX_LOG_COUNT"),
        sampling=bayes.read_sampling(job),
        seed=job.integer("SEED"),
    )
