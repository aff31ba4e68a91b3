"""`discover(method="posterior")` as users meet it."""

from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ancestral as an
from ancestral.core.budget import Budget
from ancestral.discovery.posterior import sampler
from benchmarks.posterior_exact import sampled

discover = partial(an.discover, method="posterior", time_limit=None)


def y_structure(rows=1000, draw=None):
    """a -> c <- b and c -> d: the smallest graph in which observation alone shows a cause."""
    a, b, c, d = (draw or np.random.default_rng(0).normal)(size=(4, rows))
    c = c + 0.7 * a + 0.7 * b
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d + 0.7 * c})


def assert_close(first, second):
    gaps = (first.probabilities - second.probabilities).abs()
    assert not (gaps > 4 * np.hypot(first.errors, second.errors) + 0.01).any().any()


def test_finds_the_cause_that_the_data_show_and_no_other():
    result = discover(y_structure(20_000))
    assert result.probabilities.loc["c", "d"] > 0.9
    assert result.probabilities.loc["d", "c"] < 0.1  # Paths that nearly cancel could hide it.
    assert 0.3 < result.probabilities.loc["a", "c"] < 0.9
    np.testing.assert_allclose(expit(result.scores), result.probabilities)
    assert np.isnan(np.diag(result.scores)).all()
    assert result.findings.finished
    assert "chains agree" in result.notes[-1]


def test_a_strong_correlation_alone_shows_no_direction():
    hidden, x, y = np.random.default_rng(0).normal(size=(3, 5000))
    result = discover(np.column_stack([hidden + 0.03 * x, hidden + 0.03 * y]))
    assert np.nanmax(np.abs(result.probabilities - 0.45)) < 0.12


def test_one_hidden_cause_of_many_is_not_taken_for_a_hub():
    hidden, *noise = np.random.default_rng(0).normal(size=(8, 3000))
    result = discover((hidden + np.linspace(0.7, 1.3, 7)[:, None] * noise).T)
    assert np.nanmax(result.probabilities) < 0.2
    assert np.nanmin(result.confounding_probabilities) > 0.8


def test_one_seed_gives_one_result_on_any_number_of_cores():
    data = an.simulate(7, seed=3).data
    one, three, other = discover(data, jobs=1), discover(data, jobs=3), discover(data, seed=1)
    np.testing.assert_array_equal(list(sampled(one)), list(sampled(three)))
    assert not one.scores.equals(other.scores)
    assert_close(one, other)


def test_units_and_order_do_not_matter():
    data = an.simulate(6, seed=3).data
    changed = (data * [1e9, 1e-9, -1, 1, 5, 1] + [1e9, 0, 3, 0, 0, 0]).iloc[::-1, ::-1]
    assert_close(discover(data), discover(changed))


def test_a_correlation_matrix_stands_for_the_rows():
    data = y_structure()
    assert_close(discover(data), discover(an.Correlation(data.corr(), len(data))))


@pytest.mark.parametrize("curve", [np.exp, lambda x: x**3])
def test_monotone_curves_are_undone(curve):
    model = an.simulate(4, seed=4, density=1.5, experiments=1)
    bent = model.data.copy()
    bent.iloc[:, 1:] = curve(bent.iloc[:, 1:])
    result, plain = (discover(data, **model.design).probabilities for data in (bent, model.data))
    assert (result - plain).abs().max().max() < 0.2


def test_linear_data_with_skewed_noise_keep_their_scale():
    result = discover(y_structure(draw=np.random.default_rng(0).lognormal))
    assert "would not help" in result.notes[0]
    assert result.probabilities.loc["c", "d"] > 0.75


@pytest.mark.parametrize(
    "intervene",
    [
        lambda x, noise: (x + 2, x + 2),
        lambda x, noise: (noise + 1, noise + 1),
        lambda x, noise: (0 * x + 1, 0 * x + 1),
        lambda x, noise: (3 * x, 3 * x),
        lambda x, noise: (x, 0 * x - 1),
    ],
    ids=["shift", "randomise", "hold constant", "scale", "block activity"],
)
def test_any_kind_of_experiment_tells_effects_from_causes_and_confounding(intervene):
    rng = np.random.default_rng(0)

    def sample(change):
        cause, hidden, x, effect, spouse, noise = rng.normal(size=(6, 500))
        level, activity = change(x + 0.7 * cause + hidden, noise)
        columns = cause, level, effect + 0.6 * activity, spouse + hidden
        return pd.DataFrame(dict(zip(["cause", "x", "effect", "spouse"], columns, strict=True)))

    data = {"control": sample(lambda x, noise: (x, x)), "drug": sample(intervene)}
    of_x = discover(data, targets={"drug": "x"}).probabilities.loc["x"]
    assert of_x["effect"] > 0.95
    assert max(of_x["cause"], of_x["spouse"]) < 0.15


def test_certain_knowledge_overrules_strong_data():
    result = discover(y_structure(100_000), knowledge=[an.causes("d", "c"), an.causes("c", "a")])
    assert result.probabilities.loc["d", "a"] == 1
    assert result.scores.loc["c", "d"] == -np.inf
    assert result.errors.loc["d", "c"] == 0


def test_many_required_edges_are_all_found():
    data = an.simulate(9, 2000, density=0, confounding=0).data.cumsum(axis=1)
    result = discover(data, knowledge=[an.edge(*pair) for pair in pairwise(data.columns)])
    assert result.probabilities.loc["v0", "v8"] == 1


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ([an.causes("a", "b"), an.causes("b", "a")], r"causes\(b, a\)"),
        ([an.causes("a", "b"), an.no_edge("a", "b")], "certain statements"),
    ],
)
def test_impossible_knowledge_is_refused(knowledge, message):
    with pytest.raises(an.InputError, match=message):
        discover(y_structure()[["a", "b"]], knowledge=knowledge)


def test_rows_with_gaps_are_left_out_and_counted():
    data = y_structure()
    result = discover(data.assign(a=data.a.where(data.index >= 100)))
    assert_close(result, discover(data[100:]))
    assert "900 of 1,000" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.assign(a=data.a > 0), "'a' is binary.*aci"),
        (lambda data: data.assign(a=data.a.round().clip(-2, 2)), "'a' is ordinal.*aci"),
        (lambda data: data.assign(a=data.a[:500], b=data.b[500:]), "without gaps.*aci"),
        (lambda data: an.simulate(64).data, "at most 63 variables"),
    ],
)
def test_unsuitable_data_are_refused(change, message):
    with pytest.raises(an.InputError, match=message):
        discover(change(y_structure()))


def test_a_randomised_binary_cause_is_allowed():
    data = y_structure().assign(a=lambda data: data.a > 0)
    assert discover(data, knowledge=[an.randomized("a")]).probabilities.loc["a", "d"] > 0.95


def test_with_no_time_nothing_is_claimed():
    result = discover(an.simulate(63).data, time_limit=1e-9)
    assert not result.findings.finished
    assert np.nanmax(np.abs(result.scores)) == 0
    assert "Raise the time limit" in result.notes[-1]


def test_the_time_limit_keeps_what_was_sampled(monkeypatch):
    rounds = []
    monkeypatch.setattr(Budget, "is_spent", property(lambda budget: bool(rounds)))
    result = discover(y_structure(), progress=lambda *step: rounds.append(step))
    assert not result.findings.finished
    assert result.probabilities.loc["c", "d"] > 0.7
    assert "before the chains agreed" in result.notes[-1]


def test_ctrl_c_keeps_what_was_sampled(monkeypatch):
    calls, advance = iter(range(40)), sampler.advance

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return advance(*arguments)

    monkeypatch.setattr(sampler, "advance", interrupted)
    result = discover(y_structure(), jobs=1)
    assert not result.findings.finished
    assert result.probabilities.loc["c", "d"] > 0.7


def test_settings_for_tests_are_reported_as_unused():
    assert "does not use order, alpha" in " ".join(
        discover(y_structure(), order=2, alpha=0.1).notes
    )
