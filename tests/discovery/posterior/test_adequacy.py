"""Noticing that no graph fits."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ancestral as an
from ancestral.discovery.posterior.adequacy import log_marginal


def loop(feedback):
    """a -> b -> c -> d and perhaps c -> a, with a drug that shifts a and one that shifts c."""
    rng, slopes = np.random.default_rng(0), np.diag([0.7] * 3, 1)
    slopes[2, 0] = feedback
    shifts = {"control": [0, 0, 0, 0], "A": [2, 0, 0, 0], "C": [0, 0, 2, 0]}
    noise = {name: rng.normal(shift, size=(1000, 4)) for name, shift in shifts.items()}
    mixing = np.linalg.inv(np.eye(4) - slopes)
    return {name: pd.DataFrame(rows @ mixing, columns=[*"abcd"]) for name, rows in noise.items()}


def test_the_rival_model_equals_likelihood_times_prior_over_posterior():
    rows, typical, point = loop(0)["control"][:40].to_numpy(), np.eye(4) + 0.5, np.eye(4)
    expected = stats.multivariate_normal(cov=point).logpdf(rows).sum()
    expected += stats.invwishart(6, typical).logpdf(point)
    expected -= stats.invwishart(46, typical + rows.T @ rows).logpdf(point)
    left_out = rows.size / 2 * np.log(2 * np.pi * np.e)
    assert log_marginal(40, rows.T @ rows, typical) == pytest.approx(expected + left_out)


@pytest.mark.parametrize("size", [2, 3, 5])
@pytest.mark.parametrize("slope", [3, 30, 300])
def test_very_strong_effects_are_no_poor_fit(size, slope):
    noise = np.random.default_rng(0).normal(size=(2, 500, size))
    noise[1, :, 0] += 2
    noise[:, :, 1:] += slope * noise[:, :, :1]
    data = {"control": noise[0], "drug": noise[1]}
    result = an.discover(data, targets=["drug=0"], method="posterior")
    assert "Poor fit" not in str(result)


def test_an_acyclic_system_gives_strong_verdicts():
    result = an.discover(loop(0), targets=["A=a", "C=c"], method="posterior")
    assert "causes (strong)" in set(result.ranking().verdict)
    assert "Poor fit" not in str(result)


def test_feedback_gives_none_even_once_saved(tmp_path):
    result = an.discover(loop(0.7), targets=["A=a", "C=c"], method="posterior")
    result.save(tmp_path / "result.json")
    for each in (result, an.load(tmp_path / "result.json")):
        assert each.ranking().score[0] > 1.5
        assert not each.ranking().verdict.str.contains("strong").any()
        assert "Poor fit" in str(each)
