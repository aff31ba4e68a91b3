import numpy as np
import pytest

import ancestral as an

SLOPES = {("z", "x"): 2, ("x", "m"): 0.5, ("m", "y"): 4, ("x", "y"): 1, ("z", "y"): -3}
MODEL = an.LinearGaussian(SLOPES, intercepts={"y": 10}, noise={"m": 0.5})


def test_total_effects_sum_over_paths():
    assert MODEL.total_effect("x", "y") == 3
    assert MODEL.total_effects.loc["z", "y"] == 3
    assert MODEL.total_effects.loc["y", "x"] == 0


def test_seeing_and_doing_differ():
    assert MODEL.query("y", do={"x": 1}).loc["y"].tolist() == pytest.approx([13, np.sqrt(14)])
    assert MODEL.query("y", given={"x": 1}).loc["y", "mean"] == pytest.approx(13 - 3 * 0.4)
    assert MODEL.query("z", do={"x": 1}).loc["z"].tolist() == [0, 1]


def test_a_counterfactual_keeps_the_units_noise():
    answer = MODEL.counterfactual({"z": 1, "x": 1, "m": 2, "y": 7}, do={"x": 3})
    assert answer["mean"].to_dict() == pytest.approx({"z": 1, "x": 3, "m": 3, "y": 13})
    assert (answer["sd"] == 0).all()


def test_a_counterfactual_from_partial_knowledge_is_uncertain():
    answer = MODEL.counterfactual({"x": 1}, do={"x": 3}).loc["y"]
    assert answer.tolist() == pytest.approx([19 - 3 * 0.4, np.sqrt(9 / 5 + 4 + 1)])


def test_evidence_against_an_intervention_is_refused():
    with pytest.raises(an.InputError, match="cannot occur"):
        MODEL.query("y", do={"x": 1}, given={"x": 2})


def test_fitting_recovers_the_model_in_any_units():
    data = MODEL.sample(40_000).assign(z=lambda rows: rows.z * 1e9 + 1e9)
    fitted = an.fit_network(data, MODEL.graph)
    assert fitted.total_effect("z", "y") * 1e9 == pytest.approx(3, abs=0.1)
    assert fitted.query("y", do={"x": 1}).loc["y"].tolist() == pytest.approx([13, 14**0.5], abs=0.1)


def test_a_misspelt_name_is_no_new_variable():
    with pytest.raises(an.InputError, match="Did you mean 'y'"):
        an.LinearGaussian({("x", "y"): 2}, noise={"Y": 0.1})
