import json

import numpy as np
import pandas as pd
import pytest

import ancestral as an
from benchmarks import stimulus_errors as models


def chain(trials=4000, seed=0):
    return models.recording(models.chain, np.random.default_rng(seed), trials)


def established(data, **options):
    pairs = an.stimulus(data, stimulus="S", **options).pairs
    return set(zip(pairs["cause"], pairs["effect"], strict=True))


def test_a_chain_with_its_partial_correlation_and_margin():
    data = chain()
    found = an.stimulus(data, stimulus="S")
    ((_, pair),) = found.pairs.iterrows()
    precision = np.linalg.inv(data.corr())
    partial = precision[0, 2] / np.sqrt(precision[0, 0] * precision[2, 2])
    assert (pair.cause, pair.effect, pair.margin) == ("X", "Y", 0.1)
    assert pair.remaining == pytest.approx(abs(partial)) and pair.remaining < pair.bound < 0.1
    assert "nearly perfect copy" in found.notes[-1]
    assert json.loads(found.to_json())["pairs"][0]["cause"] == "X"


def test_power():
    assert models.claim_rate(models.chain, 400) >= 0.8


@pytest.mark.parametrize("name", ["collider", "fork", "noisy_copy", "oddball_at_the_margin"])
def test_false_claims(name):
    assert models.claim_rate(getattr(models, name), 60) <= 0.07


def test_the_non_linear_test_has_power_and_keeps_its_level():
    assert models.claim_rate(models.chain, 500, "non-linear") >= 0.8
    for model in (models.at_the_margin, models.spread_at_the_margin):
        assert models.claim_rate(model, 80, "non-linear") <= 0.07


def test_few_trials_establish_nothing_and_say_what_would():
    found = an.stimulus(chain(250), "S")
    assert found.pairs.empty and "times the trials" in found.notes[0]


def test_a_faint_fork_is_no_chain_although_it_lies_within_the_margin():
    s, x, y, hidden = np.random.default_rng(0).normal(size=(4, 40_000))
    assert not established({"S": s, "X": s / 3 + x + hidden / 4, "Y": s / 16 + y + hidden / 4})


def test_errors_are_controlled_over_many_pairs():
    rng, runs_with_a_claim = np.random.default_rng(0), 0
    for _ in range(20):
        s = rng.normal(size=2000)
        x = models.step(rng, s)
        rest = (s - 0.5 * x) / np.sqrt(0.75)
        effects = {f"Y{k}": x / 2 + models.step(rng, rest, 0.1) for k in range(25)}
        runs_with_a_claim += bool(established({"S": s, "X": x, **effects}))
    assert runs_with_a_claim <= 3


def test_a_chain_is_found_among_hundreds_of_silent_features():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(2000, 300)))
    assert established(pd.concat([noise, chain(2000)], axis=1)) == {("X", "Y")}


def test_the_non_linear_test_sees_curves_and_spread():
    rng = np.random.default_rng(0)
    curved = models.recording(models.curved_chain, rng, 4000)
    assert established(curved, test="non-linear") == {("X", "Y")} and not established(curved)
    assert not established(models.recording(models.spread_bypasses_x, rng, 4000), test="non-linear")


def test_subjects_add_evidence_even_with_opposite_signs():
    subjects = {k: chain(300, k) * [1, (-1) ** k, 1] + [0, 5 * k, -k] for k in range(10)}
    assert established(subjects) == {("X", "Y")} and not established(subjects[0])
    table = pd.concat([frame.assign(subject=k) for k, frame in subjects.items()])
    assert established(table, subject="subject") == {("X", "Y")}
    with pytest.raises(an.InputError, match="must not be pooled"):
        established(table)


def test_opposite_bypasses_in_two_subjects_do_not_cancel():
    one, other = chain(), chain(seed=1)
    subjects = {1: one.assign(Y=one.Y + one.S / 4), 2: other.assign(Y=other.Y - other.S / 4)}
    assert not established(subjects)


@pytest.mark.parametrize("test", ["linear", "non-linear"])
def test_text_levels_units_missing_cells_and_odd_columns(test):
    rng = np.random.default_rng(0)
    level = rng.integers(3, size=5000)
    x = np.array([0, 2, -1])[level] + rng.normal(size=5000)
    data = pd.DataFrame({"S": np.array(list("abc"))[level], "X": x, "Y": x + rng.normal(size=5000)})
    data = data.assign(X=x * 1e9 + 1e9, flat=1, trial=range(5000), rare=np.arange(5000) < 1)
    data = data.astype({"rare": float}).mask(rng.random(data.shape) < 0.05)
    before = data.copy()
    assert established(data, test=test, ignore="trial") == {("X", "Y")} and data.equals(before)


def test_aci_reaches_the_same_conclusion():
    data = chain()
    assert an.discover(data).scores.loc["X", "Y"] <= 0
    for knowledge in ([an.randomized("S")], an.stimulus(data, "S").knowledge()):
        scores = an.discover(data, knowledge=knowledge).scores
        assert scores.loc["S", "X"] > 0 and scores.loc["X", "Y"] > 0 > scores.loc["Y", "X"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (chain(50).rename(columns={"S": "T"}), {}, "Unknown column"),
        (chain(50).assign(S=1), {}, "varies"),
        (chain(10), {}, "20 trials"),
        (chain(50).drop(columns="Y"), {}, "features"),
        (chain(50).assign(Y=np.inf), {}, "'Y'"),
        (chain(50), {"margin": 0}, "margin"),
        (chain(50), {"alpha": 2}, "alpha"),
        (chain(50), {"test": "non-liner"}, "non-linear"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(an.InputError, match=message):
        an.stimulus(data, "S", **options)


def neighbouring_channels():
    rng = np.random.default_rng(0)
    shown = rng.integers(2, size=4000)
    source = shown + rng.normal(size=4000)
    c3, c4 = source + rng.normal(0, 0.1, (2, 4000))
    return pd.DataFrame({"S": shown, "C3": c3, "C4": c4})


def test_two_copies_of_one_source_do_not_cause_each_other():
    found = an.stimulus(neighbouring_channels(), "S")
    assert found.pairs.empty and "C3 - C4" in " ".join(found.notes)


def test_subjects_may_spell_a_feature_in_another_case():
    data = neighbouring_channels()
    found = an.stimulus({"a": data[:2000], "b": data[2000:].rename(columns=str.lower)}, "S")
    assert found.responses["feature"].tolist() == ["C3", "C4"]


def test_shared_artefacts_neither_make_a_chain_nor_hide_one():
    rng = np.random.default_rng(0)
    shown = rng.integers(2, size=8000)
    x, sibling, noise = rng.normal(size=(3, 8000)) + [[1], [1], [0]] * shown
    blinks = (rng.random(8000) < 0.02) * rng.choice([-25, 25], 8000)
    data = pd.DataFrame({"S": shown, "X": x + blinks, "Y": sibling + blinks})
    found = an.stimulus(data, "S")
    assert found.pairs.empty and "artefacts" in " ".join(found.notes)
    assert established(data.assign(Y=x + noise + blinks)) == {("X", "Y")}


def test_a_huge_response_to_a_rare_stimulus_is_no_artefact():
    rng = np.random.default_rng(0)
    shown = rng.random(4000) < 0.05
    x = 10 * shown + rng.normal(size=4000)
    data = pd.DataFrame({"S": shown, "X": x, "Y": x + rng.normal(size=4000)})
    assert established(data) == {("X", "Y")}


def test_subjects_whose_names_are_equal_as_numbers_are_not_pooled():
    s, x, y = np.random.default_rng(0).normal(size=(3, 200)).cumsum(axis=0)
    frame = pd.DataFrame({"s": s, "x": x, "y": y, "who": ["1.1", "1.10"] * 100})
    assert an.stimulus(frame, "s", subject="who").subjects == 2


def test_copied_trials_are_no_new_evidence():
    found = an.stimulus(pd.concat([chain(250)] * 8), "S")
    assert found.trials == 250 and found.pairs.empty


@pytest.mark.parametrize("levels", [3, 12])
def test_numbered_stimuli_are_not_read_as_a_line(levels):
    """Given X, no straight line in S is left in Y; but Y responds to the second stimulus."""
    rng = np.random.default_rng(0)
    codes, (hidden, x, y) = rng.integers(levels, size=3000), rng.normal(size=(3, 3000))
    s, is_odd_one = codes / codes.std(), abs(codes - (levels - 1) / 2) < 1
    data = pd.DataFrame({"X": s + hidden + 0.5 * x, "Y": 0.8 * s + 2 * is_odd_one + hidden + y})
    assert not established(data.assign(S=codes))
    assert established(data.assign(S=codes, Y=data.X + y)) == {("X", "Y")}


def test_a_grade_that_each_subject_sees_once_is_a_quantity():
    s, (x, y) = np.tile(np.arange(60), 40), np.random.default_rng(0).normal(size=(2, 2400))
    data = pd.DataFrame({"S": s, "X": s / 17 + x, "Y": s / 17 + x + y})
    data["who"] = data.index // 60
    assert established(data, subject="who", margin=0.2) == {("X", "Y")}
