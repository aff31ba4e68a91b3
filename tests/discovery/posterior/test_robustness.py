"""Data on which a plain Gaussian sampler is sure and wrong."""

import numpy as np
import pandas as pd
import pytest

import ancestral as an


def discover(data, **options):
    return an.discover(data, method="posterior", time_limit=None, **options)


def with_bystander(draw):
    """a -> b, and an experiment on e, which has nothing to do with either."""
    tables = {}
    for name, shift in (("control", 0), ("drug", 2)):
        a, b, e = draw(size=(3, 500))
        tables[name] = pd.DataFrame({"a": a, "b": 0.8 * a + b, "e": e + shift})
    return tables


def test_heavy_tails_do_not_pass_for_effects():
    for seed in range(12):
        result = discover(with_bystander(np.random.default_rng(seed).lognormal), targets=["drug=e"])
        assert result.probabilities.loc["e"].max() < 0.5
    assert "tails are heavy" in " ".join(result.notes)


def test_heavy_tails_do_not_hide_a_shift():
    tables = with_bystander(np.random.default_rng(0).lognormal)
    assert discover(tables, targets=["drug=a"]).probabilities.loc["a", "e"] > 0.95


def test_one_wild_cell_does_not_decide_the_graph():
    tables = with_bystander(np.random.default_rng(0).normal)
    tables["drug"].loc[0, "a"] = 20
    result = discover(tables, targets=["drug=e"])
    assert np.nanmax(result.probabilities) < 0.6
    assert "far beyond all the rest: 1." in " ".join(result.notes)


def test_every_seed_finds_an_effect_that_shows_only_in_the_experiment():
    rng, tables = np.random.default_rng(1), {}
    for name, is_on in (("control", 1), ("knock-out", 0)):
        a, b, c, e = rng.normal(size=(4, 500 if is_on else 200))
        b = is_on * (0.8 * a + b)
        tables[name] = pd.DataFrame({"a": a, "b": b, "c": 0.7 * b + c, "e": e * (is_on or 0.2)})
    for seed in range(8):
        result = discover(tables, targets={"knock-out": "b"}, seed=seed)
        assert result.probabilities.loc["b", "e"] > 0.95


@pytest.mark.parametrize("noise", [0.3, 0.03])
def test_a_sum_is_not_taken_for_confounding(noise):
    a, b, error = np.random.default_rng(0).normal(size=(3, 500))
    probabilities = discover(np.column_stack([a, b, a + b + noise * error])).probabilities
    assert probabilities.iloc[:2, 2].between(0.3, 0.9).all()


def test_many_measures_of_one_hidden_cause_are_still_confounded():
    hidden, *errors = np.random.default_rng(0).normal(size=(7, 500))
    result = discover((hidden + 0.2 * np.array(errors)).T)
    assert np.nanmax(result.probabilities) < 0.3 < np.nanmin(result.confounding_probabilities)


def test_a_bootstrap_says_nothing_of_tests():
    result = discover(an.simulate(3).data, bootstrap=3)
    assert "test" not in " ".join(result.notes)
    assert not [name for name in result.findings.matrices if "errors" in name]


def test_a_randomised_variable_certainly_has_no_cause():
    ranking = discover(an.simulate(3).data, knowledge=[an.randomized("v0")]).ranking()
    assert ranking.query("effect == 'v0'")["verdict"].str.contains("certain").all()
