from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from ancestral.core.errors import InputError
from ancestral.data.dataset import Condition, Variable
from ancestral.evidence.experiments import experiment_statements
from ancestral.evidence.gather import gather_evidence
from ancestral.evidence.two_sample import any_change, student_t
from benchmarks.evidence_cases import dataset_of

Y = Variable("y")
BASELINE = np.random.default_rng(0).normal(size=(300, 4))


def experiment(name, targets, shifts):
    return Condition(name, 300, BASELINE + shifts, targets)


def claims(table):
    return [(s.kind, s.x, s.y, s.source) for s in table]


def test_student_t_equals_scipys():
    before, after = BASELINE[:40, 0], BASELINE[:25, 1] * 2 + 1
    expected = np.log(stats.ttest_ind(before, after).pvalue)
    assert student_t(before * 1e9 + 1e9, after * 1e9 + 1e9, Y) == pytest.approx(expected)


@pytest.mark.parametrize(
    "change", [lambda v: 2 * v, lambda v: (v * 0.3 + np.sign(v)) * 0.8, lambda v: v**3 / 3.5]
)
def test_the_default_sees_spread_and_shape(change):
    before, after = np.random.default_rng(1).normal(size=(2, 500))
    after = change(after) - change(after).mean() + before.mean()
    assert any_change(before, after, Y) < -15
    assert student_t(before, after, Y) > -1


@pytest.mark.parametrize("kind", ["continuous", "ordinal", "categorical"])
def test_the_default_keeps_its_level(kind):
    rng = np.random.default_rng(2)
    samples = rng.lognormal(size=(500, 250)) if kind == "continuous" else rng.poisson(2, (500, 250))
    log_p = [any_change(s[:200] * 1.0, s[200:] * 1.0, Variable("y", kind)) for s in samples]
    assert 0.025 < np.mean(np.array(log_p) < np.log(0.05)) < 0.075


def test_categories_are_compared_by_their_shares():
    before, after = np.repeat([0.0, 1, 2], 100), np.repeat([0.0, 1, 2], [50, 200, 50])
    assert any_change(before, after, Variable("y", "categorical")) < -20
    with pytest.raises(InputError, match="categories of 'y'"):
        student_t(before, after, Variable("y", "categorical"))


@pytest.mark.parametrize("weights", ["frequentist", "bayesian"])
def test_several_targets_and_repeated_targets(weights):
    experiments = [
        experiment("both", ("v0", "v1"), [0, 5, 1, 0]),
        experiment("low", ("v3",), [1, 0, 0, 0]),
        experiment("high", ("v3",), [2, 1, 0, 0]),
    ]
    table, _ = experiment_statements(dataset_of(BASELINE, None, experiments), weights=weights)
    assert claims(table) == [
        ("causes_any", ("v0", "v1"), "v2", "both"),
        ("not_causes", "v0", "v3", "both"),
        ("not_causes", "v1", "v3", "both"),
        ("causes", "v3", "v0", "low"),
        ("not_causes", "v3", "v1", "low"),
        ("not_causes", "v3", "v2", "low"),
        ("causes", "v3", "v0", "high"),
        ("causes", "v3", "v1", "high"),
        ("not_causes", "v3", "v2", "high"),
    ]
    assert table[6].weight > table[3].weight > 20


def test_overlapping_variables_give_every_statement_that_can_be_made():
    other = experiment("e", ("v3",), [np.nan, 1, 0, 0])
    dataset = dataset_of(BASELINE * [1, 1, 1, np.nan], None, [other])
    table, notes = gather_evidence(dataset)
    assert claims(table[6:]) == [("causes", "v3", "v1", "e"), ("not_causes", "v3", "v2", "e")]
    alone, _ = gather_evidence(dataset_of(BASELINE[:, :3]))
    assert table.weight[:6] == pytest.approx(alone.weight)
    assert "12 of 18" in notes[1]
    assert "says nothing about v0" in notes[2]


def test_a_correlation_matrix_cannot_be_compared():
    dataset = dataset_of(BASELINE, None, [experiment("e", ("v0",), 0)])
    with pytest.raises(InputError, match="rows of both"):
        gather_evidence(replace(dataset, baseline=Condition("m", 99, None, (), np.eye(4))))


@pytest.mark.parametrize(("shifts", "is_doubtful"), [([0, 2, 0, 0], True), ([2, 2, 0, 0], False)])
def test_a_target_that_alone_did_not_move_is_pointed_out(shifts, is_doubtful):
    dataset = dataset_of(BASELINE)
    drug = experiment("drug", dataset.names[:1], shifts)
    _, notes = experiment_statements(replace(dataset, experiments=(drug,)))
    assert any("but not its target" in note for note in notes) == is_doubtful
