import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ancestral as an
from benchmarks.effect_repeated import repeated
from benchmarks.effect_studies import COVARIATES, scenario

METHODS = ["doubly-robust", "standardization", "weighting"]
DATA = scenario("smooth", 500, 0)[0]


def estimate(data=DATA, **options):
    return an.effect(data, treatment="t", outcome="y", **{"adjust": COVARIATES, **options})


def figures(result):
    return pytest.approx([result.estimate, *result.interval], rel=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_units_and_order_change_nothing(method):
    other = DATA.assign(z0=DATA.z0 * 1e9 + 1e9, z1=DATA.z1 * -1e-9, z2=DATA.z2 + 1e9)
    before = other.copy()
    result = estimate(other.sample(frac=1, random_state=0), method=method, adjust=COVARIATES[::-1])
    assert [result.estimate, *result.interval] == figures(estimate(method=method))
    estimate(other, method=method)
    pd.testing.assert_frame_equal(other, before)


@pytest.mark.parametrize(
    "control, treated",
    [
        ("no", "yes"),
        (False, True),
        ("placebo", "drug"),
        ("untreated", "treated"),
        (1, 2),
        ("A", "B"),
    ],
)
@pytest.mark.parametrize("categorical", [False, True])
def test_treatment_levels_are_read_and_reported(control, treated, categorical):
    labels = DATA.t.map({0: control, 1: treated})
    data = DATA.assign(t=labels.astype("category") if categorical else labels)
    result = estimate(data, method="weighting")
    assert result.estimate == pytest.approx(estimate(method="weighting").estimate)
    assert result.treated == str(treated) and f"{treated} (treated)" in str(result)
    assert estimate(data, method="weighting", treated=control).estimate == pytest.approx(
        -result.estimate
    )


def test_three_levels_need_a_contrast():
    data = pd.DataFrame({"t": list("aabbcc"), "y": [1, 2, 5, 7, 10, 13]})
    with pytest.raises(an.InputError, match="levels 'a', 'b' and 'c'"):
        an.effect(data, "t", "y", randomized=True)
    assert an.effect(
        data, "t", "y", randomized=True, treated="a", control="c"
    ).estimate == pytest.approx(-10)


@pytest.mark.parametrize("method", METHODS)
def test_a_risk_difference_stays_within_its_range(method):
    outcome = (DATA.t == 1) ^ (DATA.index == 0)
    result = estimate(DATA.assign(y=outcome.map({True: "dead", False: "alive"})), method=method)
    assert 0.9 < result.interval[0] < result.estimate <= result.interval[1] <= 1
    assert result.event == "dead"


def test_newcombes_interval_for_no_events():
    data = pd.DataFrame({"t": [1] * 10 + [0] * 20, "y": [1] * 10 + [0] * 20})
    lower = 1 - np.hypot(3.8415 / 13.8415, 3.8415 / 23.8415)
    assert an.effect(data, "t", "y", randomized=True).interval == pytest.approx(
        (lower, 1), abs=1e-4
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "change, message",
    [
        ({"z4": 3 - DATA.t}, "'z4' copies the treatment"),
        ({"z4": DATA.t.map({0: "a", 1: "b"})}, "'z4' copies the treatment"),
        ({"z4": DATA.t + DATA.z4 / 1000}, "do not overlap.*z4"),
        ({"t": DATA.z0 > 0}, "do not overlap.*z0"),
        ({"t": DATA.z0 + DATA.z1 > 0}, "do not overlap"),
        (
            {"z4": np.where(DATA.z4 > 0.5, "far", "near"), "t": DATA.t * (DATA.z4 < 0.5)},
            "is far has t = 1",
        ),
        ({"z4": DATA.y}, "copies the outcome"),
        ({"z4": DATA.z4.mask(DATA.index == 7, np.inf)}, "z4"),
        ({"z4": [f"id{row}" for row in DATA.index]}, "identifier"),
        ({"t": 1}, "does not vary"),
        ({"t": DATA.index < 2}, "Too few"),
        ({"z4": np.nan}, "No row is complete"),
    ],
)
def test_data_that_cannot_tell_are_refused(method, change, message):
    with pytest.raises(an.InputError, match=message):
        estimate(DATA.assign(**change), method=method)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"adjust": None}, "randomized"),
        ({"adjust": ["z0", "t"]}, "Do not adjust for 't'"),
        ({"adjust": ["zz0"]}, "Did you mean 'z0'"),
        ({"method": "weighing"}, "Did you mean 'weighting'"),
        ({"method": "difference"}, "adjusts for nothing"),
        ({"level": 95}, "between 0 and 1"),
        ({"learner": "forest"}, "not a scikit-learn model"),
        ({"adjust": ["z1"], "graph": "dag { t <- z0 -> y t -> z1 -> y }"}, r"A valid set: \{z0\}"),
        ({"adjust": None, "graph": "dag { t -> y t <-> y }"}, "not identifiable"),
        ({"adjust": None, "graph": "dag { t -> y t <- u -> y }"}, "taken as hidden: u"),
        ({"adjust": None, "graph": "pdag { t -- y }"}, "leaves open"),
        ({"adjust": None, "graph": "dag { y -> t }"}, "effect is 0"),
    ],
)
def test_questions_without_an_answer_are_refused(options, message):
    with pytest.raises(an.InputError, match=message):
        estimate(**options)


def test_more_columns_than_rows_are_refused():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 40))).join(DATA[["t", "y"]])
    with pytest.raises(an.InputError, match="too small to adjust for 40 columns"):
        estimate(wide, adjust=range(40))


def test_a_dose_that_the_covariates_fix_is_refused():
    with pytest.raises(an.InputError, match="no overlap"):
        estimate(DATA.assign(t=DATA.z0 + DATA.z1))


@pytest.mark.parametrize("method", METHODS)
def test_missing_cells_and_constant_columns_are_left_out_with_a_note(method):
    data = DATA.assign(z0=DATA.z0.mask(DATA.index < 20), same=0.1)
    result = estimate(data, adjust=[*COVARIATES, "same"], method=method)
    assert [result.estimate, *result.interval] == figures(estimate(DATA[20:], method=method))
    assert "20 of 500 rows" in result.notes[0] and "'same'" in result.notes[1]


@pytest.mark.parametrize("method", METHODS[1:])
def test_categories_equal_their_indicators(method):
    data = DATA.assign(site=np.array(list("abc"))[DATA.index % 3])
    coded = pd.get_dummies(data, drop_first=True)
    result = estimate(data, adjust=["z0", "site"], method=method)
    expected = estimate(coded, adjust=["z0", "site_b", "site_c"], method=method)
    assert [result.estimate, *result.interval] == figures(expected)


def test_a_graph_chooses_the_efficient_set():
    edges = [("z0", "t"), ("z0", "y"), ("z1", "t"), ("z2", "y"), ("t", "y"), ("y", "z3")]
    for graph in (nx.DiGraph(edges), "digraph {" + ";".join(map("->".join, edges)) + "}"):
        assert set(estimate(adjust=None, graph=graph).adjust) == {"z0", "z2"}


def test_a_discovered_class_identifies_an_effect():
    slopes = {("a", "t"): 1, ("b", "t"): 0.8, ("t", "y"): 0.5, ("b", "y"): 0.6}
    data = an.LinearGaussian(slopes).sample(3000)
    found = an.discover(data, method="fci", test="fisher-z", alpha=0.001)
    result = an.effect(data, "t", "y", graph=found)
    assert result.adjust == ("b",) and result.estimate == pytest.approx(0.5, abs=0.05)


def test_balance_shows_what_weighting_removes():
    result = estimate(scenario("linear", 5000, 0)[0])
    assert result.balance.loc["z0", "before"] > 0.4 > 0.06 > result.balance["after"].abs().max()
    assert json.loads(result.to_json())["balance"][0]["covariate"] == "z0"


def test_names_stay_text_in_the_plot_and_the_terminal(tmp_path):
    name = "$\\bad{$ <b>\x1b[2J"
    result = estimate(DATA.rename(columns={"z0": name}), adjust=[name])
    result.plot(tmp_path / "effect.svg")
    assert "\x1b" not in str(result) and "\\bad{" in (tmp_path / "effect.svg").read_text()


def cohort(rows=800):
    rng = np.random.default_rng(5)
    age = rng.normal(50, 10, rows)
    t = rng.logistic(size=rows) < (age - 50) / 10
    return pd.DataFrame({"age": age, "t": t, "y": 0.3 * age + 2 * t + rng.normal(size=rows)})


@pytest.mark.parametrize(
    ("treated", "control"),
    [("infected", "uninfected"), ("inhibitor", "DMSO"), ("post", "pre"), ("active", "inactive")],
)
def test_usual_words_decide_who_is_treated(treated, control):
    data = cohort().assign(t=lambda d: np.where(d.t, treated, control))
    assert an.effect(data, "t", "y", randomized=True).treated == treated


def test_one_stray_code_does_not_decide_the_estimate():
    data = cohort()
    data.loc[0, "age"] = 9999
    result = an.effect(data, "t", "y", adjust=["age"])
    assert 0 < result.interval[0] < 2 < result.interval[1] < 4
    assert "9999" in " ".join(result.notes)


def test_an_outcome_without_noise_gives_the_exact_effect():
    for rows in (300, 500, 800):
        data = cohort(rows).assign(y=lambda d: d.age + 2 * d.t)
        assert an.effect(data, "t", "y", adjust=["age"]).estimate == pytest.approx(2, abs=1e-3)


def test_a_trial_needs_no_overlap_in_each_category():
    data = cohort(400).assign(t=np.arange(400) % 2, site="a")
    data.loc[:58:2, "site"] = "b"
    assert an.effect(data, "t", "y", adjust=["site"], randomized=True).rows == 400


def test_nodes_match_columns_leniently_and_typos_are_pointed_out():
    result = an.effect(cohort(), "t", "y", graph="dag { Age -> {T Y} T -> Y }", adjust=["age"])
    assert result.adjust == ("age",)
    with pytest.raises(an.InputError, match="Is 'agee' the column 'age'"):
        an.effect(cohort(), "t", "y", graph="dag { agee -> {t y} t -> y }")


def test_lingam_identifies_an_effect_only_through_confirmed_edges():
    def triangle(noise):
        z, t, y = noise(size=(3, 3000))
        return pd.DataFrame({"z": z, "t": z + t, "y": 2 * z + t + y})

    data = triangle(np.random.default_rng(0).uniform)
    found = an.discover(data, method="lingam")
    assert an.effect(data, "t", "y", graph=found).estimate == pytest.approx(1, abs=0.08)
    assert an.fit_network(data, found).total_effect("z", "y") == pytest.approx(2, abs=0.1)
    data = triangle(np.random.default_rng(0).normal)
    found = an.discover(data, method="lingam")
    with pytest.raises(an.InputError, match="could not confirm"):
        an.effect(data, "t", "y", graph=found)
    with pytest.raises(an.InputError, match="could not confirm"):
        an.identify(found, "t", "y")


def test_a_ranking_of_ancestors_is_refused_with_the_method_to_run():
    found = an.solve([an.causes("t", "y"), an.causes("age", "t")])
    with pytest.raises(an.InputError, match="--method fci"):
        an.effect(cohort(), "t", "y", graph=found)


def test_sensitivity_takes_shares_only():
    with pytest.raises(an.InputError, match="shares"):
        an.effect(cohort(), "t", "y", randomized=True).sensitivity.bias(1, 5)


def test_a_formula_is_evaluated_on_a_file(tmp_path):
    pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 1, 1]}).to_csv(tmp_path / "d.csv", index=False)
    found = an.identify("dag { x -> y }", "x", "y").evaluate(tmp_path / "d.csv")
    assert found.tolist() == [0.5, 0.5, 0, 1]


def test_a_randomisation_that_the_data_contradict_is_pointed_out():
    data = cohort()
    said = an.effect(data, "t", "y", adjust=["age"], randomized=True).notes
    assert "'age' goes with the treatment" in said[-1]
    data["t"] = np.random.default_rng(1).permutation(data.t)
    assert not an.effect(data, "t", "y", adjust=["age"], randomized=True).notes


def test_an_outcome_of_1_and_2_may_be_codes():
    data = cohort().assign(y=lambda d: np.where(d.y > d.y.median(), 1, 2))
    assert "numbers 1 and 2" in an.effect(data, "t", "y", adjust=["age"]).notes[-1]
    assert not an.effect(data, "t", "y", adjust=["age"], event=1).notes


def test_pairs_get_the_paired_t_tests_error():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(30, 2)) + 5 * rng.normal(size=(30, 1))
    data = pd.DataFrame({"who": np.arange(60) // 2, "t": np.arange(60) % 2, "y": y.ravel()})
    result = an.effect(data, "t", "y", randomized=True, subject="who")
    assert result.standard_error == pytest.approx(np.diff(y).std(ddof=1) / np.sqrt(30), rel=0.02)


def test_intervals_for_repeated_measures_cover():
    results = (
        an.effect(repeated(seed), "t", "y", adjust=["age"], method="standardization")
        for seed in range(100)
    )
    assert 0.88 <= np.mean([low < 1 < high for low, high in (r.interval for r in results)]) < 1


def test_repeated_measures_that_cannot_tell_are_refused():
    with pytest.raises(an.InputError, match="Use method 'standardization'"):
        an.effect(repeated(0), "t", "y", adjust=["age"])
    few = repeated(0).assign(t=lambda d: d.index % 3 > 0, subject=lambda d: d.index % 3)
    with pytest.raises(an.InputError, match="3 subjects are too few"):
        an.effect(few, "t", "y", randomized=True)


def test_a_discovered_graph_is_applied_to_the_baseline_alone():
    a, b, x, y = np.random.default_rng(0).normal(size=(4, 4000))
    is_free, x = np.arange(4000) < 2000, x + a + b
    data = pd.DataFrame({"a": a, "b": b, "x": x, "y": y + np.where(is_free, x, 2)})
    data["trial"] = np.where(is_free, "control", "do")
    found = an.discover(data, method="pc", condition="trial", targets={"do": "y"}, alpha=0.001)
    assert an.effect(data, "x", "y", graph=found).estimate == pytest.approx(1, abs=0.1)
    assert an.fit_network(data, found).total_effect("x", "y") == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("weights", "cause"), [("w", "one number for each"), (None, "needs discrete columns")]
)
def test_a_formula_refuses_what_it_cannot_count(weights, cause):
    with pytest.raises(an.InputError, match=cause):
        an.identify("t -> y", "t", "y").evaluate(DATA, weights)


def test_knowledge_of_the_order_does_not_confirm_a_confounded_edge():
    hidden, x, m, y = np.random.default_rng(0).uniform(size=(4, 3000))
    data = pd.DataFrame({"x": x + hidden, "m": x + hidden + m, "y": x + 2 * hidden + m + y})
    found = an.discover(data, method="lingam", knowledge=[an.causes("x", "m"), an.causes("m", "y")])
    with pytest.raises(an.InputError, match="could not confirm"):
        an.effect(data, "x", "y", graph=found)


def test_no_effect_is_called_zero_against_an_experiment():
    model = an.simulate(6, 1000, seed=1, density=2, experiments=2)
    found = an.discover(model.data, method="fci", **model.design)
    with pytest.raises(an.InputError, match="other tests contradict"):
        an.effect(model.data, "v3", "v1", graph=found)
