"""Predictive scores against ArviZ's own tables, and the matching of area ids."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from roadrisk.roadrisk_qgis.models.bayes.diagnostics import effective_draws, r_hat
from roadrisk.roadrisk_qgis.models.bayes.scores import compare, score_in_parts
from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.ids import group_areas, join_areas
from roadrisk.roadrisk_qgis.models.parsing import Column

VALUES = np.random.default_rng(0).standard_t(4, 60)


def score(matrix):
    return score_in_parts(lambda rows: matrix[:, rows], *matrix.shape)


def log_likelihood(sd):
    """Of a normal model with a flat prior on its mean."""
    means = np.random.default_rng(1).normal(VALUES.mean(), sd / 60**0.5, (4000, 1))
    return stats.norm.logpdf(VALUES, means, sd)


def test_loo_matches_the_closed_form():
    others = (VALUES.sum() - VALUES) / 59
    exact = stats.norm.logpdf(VALUES, others, 1.3 * (1 + 1 / 59) ** 0.5)
    found = score(log_likelihood(1.3))
    assert found.elpd_loo == pytest.approx(exact.sum(), abs=0.08) and not found.unreliable_rows
    assert found.elpd_waic == pytest.approx(exact.sum(), abs=0.08)


def arviz_table(matrices, criterion):
    """In the columns elpd, p, elpd_diff, weight, se and dse."""
    import arviz

    groups = {
        name: {"posterior": {"a": np.zeros((1, 4000))}, "log_likelihood": {"y": matrix[None]}}
        for name, matrix in matrices.items()
    }
    if arviz.__version__.startswith("0."):
        fits = {name: arviz.from_dict(**parts) for name, parts in groups.items()}
        table = arviz.compare(fits, ic=criterion)
        return table.rename(columns={f"elpd_{criterion}": "elpd", f"p_{criterion}": "p"})
    if criterion == "waic":
        pytest.skip("ArviZ 1 has no WAIC to compare ours with")
    fits = {k: arviz.loo(arviz.from_dict(v), pointwise=True, reff=1.0) for k, v in groups.items()}
    table = arviz.compare(fits, round_to="none")
    # It gives differences the other sign, and divides the variance behind se by n - 1.
    return table.assign(elpd_diff=-table["elpd_diff"], se=table["se"] * (59 / 60) ** 0.5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("criterion", ["loo", "waic"])
def test_comparison_matches_arviz(criterion):
    matrices = {"narrow": log_likelihood(0.8), "wide": log_likelihood(2.0)}
    reference = arviz_table(matrices, criterion)
    ranked = compare({name: score(matrix) for name, matrix in matrices.items()}, criterion)
    assert [line.model for line in ranked] == list(reference.index)
    ours = [[one.elpd, one.p, one.difference, one.weight, one.se, one.dse] for one in ranked]
    columns = ["elpd", "p", "elpd_diff", "weight", "se", "dse"]
    np.testing.assert_allclose(ours, reference[columns].to_numpy(float), atol=2e-3)


def test_a_constant_likelihood_is_its_own_score():
    assert score(np.full((100, 2), -3.0)).loo == pytest.approx(-3.0)


def test_chains_that_disagree_are_noticed():
    chains = np.random.default_rng(2).normal(size=(4, 500))
    assert r_hat(chains) < 1.01 and effective_draws(chains) > 1500
    assert r_hat(chains + np.arange(4)[:, None]) > 1.3


def join(rows, areas):
    return join_areas(Column("rows", rows), Column("areas", areas)).tolist()


@given(
    st.lists(st.integers(0, 99_999), min_size=1, unique=True), st.sampled_from([str, float, int])
)
def test_leading_zeros_do_not_matter(codes, kind):
    found = join([kind(code) for code in reversed(codes)], [f"{code:05}" for code in codes])
    assert found == list(reversed(range(len(codes))))


def test_ids_are_loosened_only_as_far_as_needed():
    assert join(["ŁÓDZKIE", "lodzkie", None, " sp "], ["SP", "łódzkie"]) == [1, 1, -1, 0]
    assert join(["01", "1", "a", "A"], ["1", "01", "A", "a"]) == [1, 0, 3, 2]
    assert group_areas(Column("rows", ["b", "007", "B", 7, None])).tolist() == [1, 0, 1, 0, -1]
    with pytest.raises(InputError, match="duplicate"):
        join(["001"], ["1", "01"])
    with pytest.raises(InputError, match=r"1 unmatched area id\(s\): 'c'"):
        join(["a", "c"], ["a", "b"])
