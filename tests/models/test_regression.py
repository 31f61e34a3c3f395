import numpy as np
import pandas
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.outliers_influence import variance_inflation_factor

from roadrisk.roadrisk_qgis.models import regression
from roadrisk.roadrisk_qgis.models.design import Covariate, Design


@pytest.fixture
def table():
    random = np.random.default_rng(1)
    table = pandas.DataFrame({"a": random.normal(50, 9, 300), "b": random.lognormal(7, 1, 300)})
    table["twin"] = table.a + random.normal(0, 1, 300)
    table["idle"] = random.normal(size=300)
    table["kind"] = random.choice(["p", "q", "r"], 300, p=[0.6, 0.2, 0.2])
    table["y"] = 0.1 * table.a + np.log(table.b) + (table.kind == "r") + random.normal(size=300)
    return table


def design_of(table, *names):
    covariates = [
        Covariate(n, table[n].to_numpy(object if n == "kind" else float), log=n == "b")
        for n in names
    ]
    return Design.learn(covariates, np.arange(len(table)), len(table))


def test_coefficients_equal_statsmodels(table):
    design = design_of(table, "kind", "a", "b")
    fit = regression.least_squares(design.matrix(), table.y.to_numpy())
    covariance = fit.error_variance * fit.unscaled_covariance
    rows = regression.coefficient_table(
        design, fit.coefficients, covariance, fit.degrees_of_freedom
    )
    reference = smf.ols("y ~ kind + a + np.log(b)", table).fit()
    np.testing.assert_allclose([row.estimate for row in rows], reference.params)
    np.testing.assert_allclose([row.standard_error for row in rows], reference.bse)
    np.testing.assert_allclose([row.p_value for row in rows], reference.pvalues, rtol=1e-6)


def test_vif_equals_statsmodels_and_drops_one_twin(table):
    design = design_of(table, "a", "b", "twin")
    matrix = design.matrix()
    reference = [variance_inflation_factor(matrix, column) for column in (1, 2, 3)]
    np.testing.assert_allclose(
        regression.variance_inflation(design, matrix, design.terms), reference
    )
    kept, dropped = regression.drop_collinear(design, matrix, 10)
    assert len(kept) == 2 and dropped[0].covariate in ("a", "twin") and "VIF" in dropped[0].reason


def test_constant_and_duplicate_covariates_go_even_when_all_are_kept(table):
    table["same"], table["double"], table["is_r"] = 3.0, 2 * table.a, table.kind == "r"
    design = design_of(table, "a", "same", "double", "kind", "is_r", "twin")
    kept, _ = regression.drop_collinear(design, design.matrix(), regression.EXACTLY_COLLINEAR)
    assert [term.covariate.name for term in kept] == ["a", "kind", "twin"]


def test_backward_elimination_gives_statsmodels_p_value(table):
    design = design_of(table, "a", "idle", "b", "kind")
    kept, dropped = regression.eliminate_backward(design, design.matrix(), table.y.to_numpy())
    reference = smf.ols("y ~ a + idle + np.log(b) + kind", table).fit().pvalues["idle"]
    assert [term.covariate.name for term in kept] == ["a", "b", "kind"]
    assert f"p = {reference:.3f}" in dropped[0].reason
