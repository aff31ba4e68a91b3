import time
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ancestral as an
from ancestral.core.budget import Budget
from ancestral.discovery import cfci, fci, pc
from ancestral.discovery.constraint import subsets
from ancestral.discovery.constraint.contexts import combined
from ancestral.evidence.partial_correlation import fisher_z
from ancestral.graphs.ancestry import ancestor_matrix
from benchmarks import graph_classes as classes
from benchmarks.graph_classes import oracle_request

METHODS = [pc, fci, cfci]


class Plain:
    """The same answers, without the fast path."""

    def __init__(self, test):
        self.log_p = test.log_p


def noisy_values(seed, size=10):
    """So few rows for so many edges that the tests contradict each other."""
    return an.simulate(size, 120, seed, density=3).data.to_numpy()


def request(test, size=10, knowledge=()):
    names = [f"v{node}" for node in range(size)]
    return oracle_request(an.MixedGraph.from_edges([], names), knowledge, test=test)


@pytest.mark.parametrize("method", METHODS)
def test_order_of_columns_changes_nothing_and_no_cycle_appears(method):
    rng = np.random.default_rng(0)
    for seed in range(60):
        values, order = noisy_values(seed), rng.permutation(10)
        found, moved = (method.run(request(fisher_z(v))) for v in (values, values[:, order]))
        np.testing.assert_array_equal(moved.graph.marks, found.graph.marks[np.ix_(order, order)])
        np.testing.assert_array_equal(moved.scores, found.scores[np.ix_(order, order)])
        assert an.MixedGraph.from_dict(found.graph.to_dict()) == found.graph
        assert (found.scores[ancestor_matrix(found.graph)] >= 0).all()


class Coins:
    """Arbitrary answers, many of them tied, that depend on the names alone."""

    def __init__(self, labels, seed):
        self.codes = np.random.default_rng(seed).integers(1, 2**20, 7)[labels]

    def log_p(self, x, y, given):
        code = self.codes[x] * self.codes[y] + self.codes[given].sum(axis=1)
        return np.where(code % 101 < (4, 22, 8, 0, 0, 0)[given.shape[1]], 0.0, -9.0)


@pytest.mark.parametrize("method", METHODS)
def test_any_answers_and_any_knowledge_give_a_valid_graph_that_obeys(method):
    rng = np.random.default_rng(1)
    for seed in range(100):
        causes = classes.ancestors(classes.random_graph(rng, 7, 2).directed)
        pairs = [pair for pair in permutations(range(7), 2) if rng.random() < 0.1 * (seed % 2)]
        knowledge = [(an.causes if causes[pair] else an.not_causes)(*pair) for pair in pairs]
        found, moved = (
            method.run(
                oracle_request(an.MixedGraph.from_edges([], o), knowledge, test=Coins(o, seed))
            )
            for o in (np.arange(7), rng.permutation(7))
        )
        assert moved.graph == found.graph == an.MixedGraph.from_dict(found.graph.to_dict())
        for pair in pairs:
            assert found.scores[pair] == (1 if causes[pair] else -1)
            assert not ancestor_matrix(found.graph)[pair[::-1] if causes[pair] else pair]


@pytest.mark.parametrize("method", METHODS)
def test_fast_path_equals_the_general_one(method, monkeypatch):
    monkeypatch.setattr(subsets, "_SCREENED_BATCH", 7)
    for seed in range(15):
        values = noisy_values(seed).copy()
        values[:, 0] += values[:, 1] * 10.0 ** (seed % 6)  # Up to nearly a copy.
        test = fisher_z(values)
        fast, general = method.run(request(test)), method.run(request(Plain(test)))
        assert (fast.graph, fast.notes) == (general.graph, general.notes)
        assert list(fast.statements) == list(general.statements)


def test_skeleton_equals_a_plain_stable_pc():
    for seed in range(5):
        test = fisher_z(noisy_values(seed, 8))
        adjacent = ~np.eye(8, dtype=bool)
        for size in range(7):
            before = adjacent.copy()
            for x, y in np.argwhere(before):
                pool = [node for node in np.flatnonzero(before[x]) if node != y]
                if sets := list(combinations(pool, size)):
                    ends = np.full(len(sets), x), np.full(len(sets), y)
                    if (test.log_p(*ends, np.array(sets, int)) >= np.log(0.05)).any():
                        adjacent[x, y] = adjacent[y, x] = False
        np.testing.assert_array_equal(pc.run(request(test, 8)).graph.marks != 0, adjacent)


def test_possible_d_sep_on_rows():
    rng = np.random.default_rng(0)
    w, first, second = rng.normal(size=(3, 20_000))
    noise = rng.normal(size=(4, 20_000)) / 2
    u, v = w + first + noise[0], w + second + noise[1]
    frame = pd.DataFrame(
        {"x": 2 * v + first + noise[2], "y": 2 * u + second + noise[3], "u": u, "v": v, "w": w}
    )
    options = {"test": "fisher-z", "alpha": 0.001}
    assert an.discover(frame, method="pc", **options).graph.marks[0, 1] != 0
    assert an.discover(frame, method="fci", **options).graph.marks[0, 1] == 0


@pytest.mark.parametrize("method", METHODS)
def test_ctrl_c_keeps_what_is_sound(method):
    truth = an.read_graph("a -> c <- b; c -> {d e} -> f")

    def interrupt(stage, done, total):
        if stage.endswith("size 2"):
            raise KeyboardInterrupt

    found = method.run(replace(oracle_request(truth), budget=Budget(progress=interrupt)))
    causes = ancestor_matrix(truth)
    assert not found.finished
    assert "tested to order 1" in found.notes[0]
    assert found.graph.kind == "pag"
    assert (found.scores > 0).any()
    assert causes[found.scores > 0].all()
    assert not causes[found.scores < 0].any()


def test_cfci_cut_short_keeps_the_triples_that_it_has_checked():
    truth = an.read_graph("a -> c <- b; {p q r} -> hub -> m <- z")
    stages = []

    def interrupt(stage, done, total):
        stages.append(stage[-1])
        if stages[-1] == "2" and "3" in stages:  # The second time round.
            raise KeyboardInterrupt

    found = cfci.run(replace(oracle_request(truth), budget=Budget(progress=interrupt)))
    assert not found.finished
    assert ("a", "o->", "c") in found.graph.edges
    assert ("z", "o->", "m") not in found.graph.edges


def test_a_slow_test_is_not_asked_far_beyond_the_time_limit(monkeypatch):
    asked = []

    class Slow:
        def log_p(self, x, y, given):
            asked.extend(x)
            return np.full(len(x), -9.0)

    monkeypatch.setattr(time, "monotonic", lambda: len(asked) / 10)
    found = fci.run(replace(request(Slow()), budget=Budget(seconds=20)))
    assert not found.finished
    assert 200 <= len(asked) < 240


def test_without_any_time_only_knowledge_is_claimed():
    asked = request(fisher_z(noisy_values(0)), knowledge=[an.causes("v0", "v1")])
    found = fci.run(replace(asked, budget=Budget(seconds=0)))
    assert not found.finished
    assert (found.scores[0, 1], found.scores[1, 0], np.nansum(np.abs(found.scores))) == (1, -1, 2)


def chain_with_experiment(confounding, rows=2000):
    """x -> y -> z and w alone, with x shifted in the experiment."""
    rng = np.random.default_rng(1)
    shifted = np.arange(2 * rows) >= rows
    hidden, x, y, z, w = rng.normal(size=(5, 2 * rows))
    x += shifted + confounding * hidden
    y += x + confounding * hidden
    columns = {"x": x, "y": y, "z": z + y, "w": w, "run": np.where(shifted, "push", "rest")}
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("method", "confounding"), [("pc", 0), ("fci", 0), ("fci", 1), ("cfci", 1)]
)
def test_an_experiment_orients_what_the_baseline_cannot(method, confounding):
    frame = chain_with_experiment(confounding)
    options = {"method": method, "test": "fisher-z", "alpha": 0.001}
    alone = an.discover(frame[frame.run == "rest"].drop(columns="run"), **options)
    assert alone.scores.loc["x", "y"] == 0
    result = an.discover(frame, condition="run", baseline="rest", targets={"push": "x"}, **options)
    assert result.graph.names == ("x", "y", "z", "w")
    assert result.graph.edges == [("x", "->", "y"), ("y", "->", "z")]
    assert result.scores.loc["x"].tolist()[1:] == [1, 1, -1]


def test_combined_p_values_equal_scipy():
    log_p = np.log(
        [[0.5, 0.01, 1, np.nan, np.nan], [0.2, 1e-9, 1, 0.3, np.nan], [0.9, 0.3, 1, 0.1, np.nan]]
    )
    expected = [stats.combine_pvalues(np.exp(c[~np.isnan(c)])).pvalue for c in log_p.T[:4]]
    np.testing.assert_allclose(np.exp(combined(log_p)), [*expected, np.nan])


@pytest.mark.parametrize("method", ["pc", "fci", "cfci"])
def test_no_effect_is_denied_that_an_experiment_plainly_shows(method):
    for seed in range(10):
        model = an.simulate(6, 1000, seed, density=2, experiments=2)
        scores = an.discover(model.data, method=method, **model.design).scores
        means = model.data.groupby("condition").mean()
        for condition, target in model.targets.items():
            is_moved = (means.loc[condition] - means.loc["baseline"]).abs() > 0.4
            assert not (scores.loc[target, is_moved] < 0).any()
