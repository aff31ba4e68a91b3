import contextlib
import json
import random
from pathlib import Path

import pandas as pd
import pytest

import ancestral as an
from ancestral.api.saved import from_json
from tests.results import AWKWARD, pathway, unfinished

VERSION_1 = Path(__file__).with_name("result_v1.json")


@pytest.mark.parametrize("names", [AWKWARD, [4, 3, 2, 1, 0], ["inf", "null", "é", "蛋白", "a|b"]])
def test_a_result_loads_whole(names, tmp_path):
    result = pathway(names)
    result.save(tmp_path / "result.json")
    loaded = an.load(tmp_path / "result.json")
    for matrix in ("scores", "lower", "upper"):
        pd.testing.assert_frame_equal(getattr(loaded, matrix), getattr(result, matrix))
    assert list(loaded.statements) == list(result.statements)
    assert loaded.explain(*names[1:3]).to_json() == result.explain(*names[1:3]).to_json()


def test_the_file_is_standard_json_infinities_included():
    document = json.loads(unfinished().to_json(), parse_constant=pytest.fail)
    assert document["ranking"][-1]["score"] == "-inf"
    assert document["finished"] is False and document["scores"][0][0] is None


def test_a_version_1_file_still_loads_and_explains():
    result = an.load(VERSION_1)
    assert result.scores.loc["drug", "effect"] == pytest.approx(7.5, abs=0.01)
    assert result.scores.loc["twin", "dose"] == float("-inf")
    assert result.explain("drug", "effect").supporting.weight.tolist() == [8]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("cause,effect,score\n", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1, 2]", "not a saved result"),
        ('{"format": "ancestral-result", "version": 2}', "version 2"),
        ('{"format": "ancestral-result", "version": 1}', "lacks 'statements'"),
    ],
    ids=["csv", "deep", "list", "newer", "empty"],
)
def test_other_files_are_refused_with_the_cause(text, cause):
    with pytest.raises(an.InputError, match=cause):
        from_json(text.encode(), "result.json")


def damage(document, rng):
    """Drop or replace one value, at any depth."""
    key = rng.choice(list(document) if isinstance(document, dict) else range(len(document)))
    if isinstance(document[key], dict | list) and document[key] and rng.random() < 0.85:
        damage(document[key], rng)
    elif rng.random() < 0.3:
        del document[key]
    else:
        document[key] = rng.choice([None, -1, 0, 3, 10**30, 2.5, "inf", "x", [], {}, [[1]], True])


def test_a_damaged_file_gives_a_working_result_or_a_refusal(tmp_path):
    rng, path, loaded = random.Random(0), tmp_path / "damaged.json", 0
    for _ in range(150):
        document = json.loads(VERSION_1.read_text(encoding="utf-8"))
        damage(document, rng)
        path.write_text(json.dumps(document), encoding="utf-8")
        with contextlib.suppress(an.InputError):
            result = an.load(path)
            assert str(result) and result.to_json() and result.to_csv()
            result.report(tmp_path / "report.html")
            loaded += 1
    assert 0 < loaded < 100


@pytest.mark.parametrize(
    "key, value", [("method", "ACI"), ("version", "1"), ("halves", "2"), ("misfit", 1)]
)
def test_an_edited_header_is_refused_as_damage(key, value, tmp_path):
    path = tmp_path / "result.json"
    path.write_text(json.dumps(json.loads(pathway().to_json()) | {key: value}))
    with pytest.raises(an.InputError, match=f"damaged.*{key}"):
        an.load(path)
