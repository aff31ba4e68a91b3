"""What a table may hold, or hide, that is easily taken for plain measurements."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import ancestral as an
from ancestral.data.loading import load_dataset
from tests.samples import assert_same_scores, collider, notes, perturbed, refusal, write


@pytest.mark.parametrize("rows", [200, 3000])
def test_a_row_of_totals_without_a_label_is_skipped(tmp_path, rows):
    frame = collider(rows) + 5
    totals = ",".join(f"{total:.1f}" for total in frame.sum())
    result = an.discover(write(tmp_path, "t.csv", frame.to_csv(index=False) + totals))
    assert_same_scores(result, an.discover(frame))
    assert "sums of the rows above" in notes(result)


def test_rare_events_in_the_last_row_are_no_totals(tmp_path):
    path = write(tmp_path, "t.csv", "a,b\n1,0\n0,1\n" + "0,0\n" * 20 + "1,1\n")
    assert len(an.read_table(path)) == 23


@pytest.mark.parametrize("code", [-999, 99, 9999])
@pytest.mark.parametrize("as_given", [pd.DataFrame, np.array])
def test_a_code_for_missing_is_refused(code, as_given):
    frame = collider()
    frame.loc[[70, 90], "b"] = code
    message = refusal(load_dataset, as_given(frame))
    assert f"{code} in column" in message
    assert "row 70" in message
    assert load_dataset(frame, types={"b": "continuous"}).baseline.values[70, 1] == code


def test_99_near_other_values_is_a_measurement():
    ages = np.append(np.random.default_rng(0).integers(20, 70, 198), [99, 99])
    assert load_dataset(collider().assign(age=ages)).baseline.values[-1, -1] == 99


def test_batches_in_the_index_are_not_pooled_silently():
    frame = pd.concat({"first": collider(), "second": perturbed()}, names=["batch"])
    assert "'batch' marks groups" in refusal(an.discover, frame)
    result = an.discover(frame, condition="batch", targets={"second": "c"})
    assert result.scores.loc["c", "d"] > 3


def test_a_named_index_in_a_parquet_file_is_a_column(tmp_path):
    collider().set_index("a").to_parquet(tmp_path / "t.parquet")
    assert_same_scores(an.discover(tmp_path / "t.parquet"), an.discover(collider()))


def test_a_correlation_matrix_with_its_rows_in_another_order(tmp_path):
    matrix = collider().corr().iloc[[2, 0, 3, 1]]
    for source in (matrix, write(tmp_path, "m.csv", matrix.to_csv())):
        assert "sample size" in refusal(an.discover, source)
        assert_same_scores(an.discover(source, sample_size=200), an.discover(collider()))


def test_evenly_spaced_fractions_name_their_columns(tmp_path):
    names = ["400.5", "401.0", "401.5", "402.0"]
    path = write(tmp_path, "t.csv", collider().to_csv(index=False, header=names))
    assert an.read_table(path).columns.tolist() == names


@pytest.mark.parametrize("form", ["{:.4f}D+00", "{:.3f} ± 0.2", "{:.3f} (0.2)"])
def test_dressed_numbers_are_not_dropped_as_an_identifier(form):
    frame = collider()
    assert "column 'b'" in refusal(load_dataset, frame.assign(b=frame.b.map(form.format)))


def test_other_formats_are_refused_for_what_they_are(tmp_path):
    for text in (collider().to_json(), collider().to_json(orient="records"), collider().to_html()):
        assert "JSON, HTML or XML" in refusal(an.read_table, write(tmp_path, "t.xls", text))
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", collider().to_csv())
    assert "Unpack it" in refusal(an.read_table, tmp_path / "t.zip")


def test_knowledge_of_a_column_that_was_left_out_says_so():
    knowledge = an.tiers(["dose", "a"], ["c"])
    message = refusal(an.discover, collider().assign(dose=1), knowledge=knowledge)
    assert "'dose'" in message
    assert "left out" in message


@pytest.mark.parametrize(
    "labels",
    [
        ["Mean", "SE"],
        ["N", "Mean", "Std. Deviation"],
        ["Average", "95% CI", "n"],
        ["Min", "Max", "Range"],
        ["Mean (n=60)", "SD (n=60)"],
        ["Number of values", "Minimum", "25% Percentile", "Median"],
        ["count", "mean", "std", "min", "25%", "50%", "75%", "max"],
    ],
)
@pytest.mark.parametrize("rows", [50, 3000])
def test_statistics_under_the_data_are_skipped(tmp_path, labels, rows):
    frame = collider(rows).rename(index="S{}".format)
    footer = pd.DataFrame(500.0, labels, frame.columns)
    table = an.read_table(write(tmp_path, "t.csv", pd.concat([frame, footer]).to_csv()))
    assert len(table) == rows
    assert f"({labels[0]!r}), and {len(labels) - 1} more" in table.attrs["notes"][-1]


@pytest.mark.parametrize(
    "statistics",
    [
        {"Mean": "mean", "SD": "std"},
        {"{} Total": "sum"},
        {"Subtotal": "sum"},
        {"Median {}": "median"},
    ],
)
@pytest.mark.parametrize(("rows", "suffix"), [(60, "csv"), (6000, "csv"), (60, "xlsx")])
def test_statistics_after_each_group_are_skipped(tmp_path, statistics, rows, suffix):
    frame = collider(rows).round(3).rename(index="S{}".format).rename_axis("sample")
    blocks = []
    for name, group in frame.groupby(np.repeat(["A", "B", "C"], rows // 3)):
        labels = [label.format(name) for label in statistics]
        blocks += [group, group.agg(list(statistics.values())).round(2).set_axis(labels)]
    table, path = pd.concat(blocks).rename_axis("sample"), tmp_path / f"t.{suffix}"
    table.to_csv(path) if suffix == "csv" else table.to_excel(path)
    read = an.read_table(path)
    pd.testing.assert_frame_equal(read, frame.reset_index(), check_dtype=False)
    assert f"after each group, {3 * len(statistics)} in all" in read.attrs["notes"][-1]


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "b", "c", "average"] * 10 + ["d"],
        ["poor", "average", "good"] * 10 + ["fine"],
        ["Y"] * 20 + ["N"],
        ["Ann", "Max", "Nina", "Olga"],
        ["a", "Mean", *(f"b{k}" for k in range(20))],
    ],
)
def test_rows_that_only_resemble_statistics_are_kept(tmp_path, labels):
    frame = collider(len(labels)).set_axis(pd.Index(labels, name="label"))
    assert an.read_table(write(tmp_path, "t.csv", frame.to_csv()))["label"].tolist() == labels


@pytest.mark.parametrize("labels", [["Total", "Toyota"], ["Mean", "Score"]])
def test_a_doubtful_footer_is_refused(tmp_path, labels):
    frame = collider(50).set_axis([*map("S{}".format, range(48)), *labels])
    path = write(tmp_path, "t.csv", frame.to_csv())
    assert f"labelled {labels[0]!r}" in refusal(an.read_table, path)


@pytest.mark.parametrize("codes", [(98, 99), (777, 999), (-8, -9), (9, 9), (999.9, 999.9)])
def test_codes_for_missing_do_not_hide_each_other(codes):
    grades = np.append(np.random.default_rng(0).integers(1, 6, 196), codes * 2)
    assert f"{codes[1]} in column 'grade'" in refusal(load_dataset, collider().assign(grade=grades))


def test_a_lone_negative_code_is_refused_however_near():
    grades = np.append(np.random.default_rng(0).integers(1, 8, 198), [-9, -9])
    assert "-9 in column 'grade'" in refusal(load_dataset, collider().assign(grade=grades))


@pytest.mark.parametrize(
    "analyse",
    [
        lambda data: an.effect(data, "a", "b", adjust=["c"]),
        lambda data: an.effect(data, "b", "a", adjust=["c"]),
        lambda data: an.effect(data, "a", "c", adjust=["b"]),
        lambda data: an.direction("a", "b", data=data),
        lambda data: an.stimulus(data, "a"),
        lambda data: an.fit_network(data, "a -> b"),
    ],
)
def test_every_analysis_refuses_codes_for_missing(analyse):
    frame = collider()
    frame.loc[:29, "b"] = 999
    assert "999 in column 'b'" in refusal(analyse, frame)


def test_a_treatment_of_0_1_and_9_is_no_dose():
    frame = collider().assign(t=np.resize([0, 1, 0, 1, 9], 200))
    assert "9 in column 't'" in refusal(an.effect, frame, "t", "a", randomized=True)
    assert an.effect(frame, "t", "a", randomized=True, treated=1, control=0).rows == 160


@pytest.mark.parametrize(("others", "is_doubtful"), [(["EU", "AS"], True), (["red", "tan"], False)])
def test_na_among_codes_of_two_letters_is_pointed_out(tmp_path, others, is_doubtful):
    text = collider().assign(place=np.resize([*others, "NA"], 200)).to_csv(index=False)
    said = an.read_table(write(tmp_path, "t.csv", text)).attrs["notes"]
    assert any("Read NA as missing in 'place'" in note for note in said) == is_doubtful


def visits(likeness):
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(40), 5)
    frame = collider() + likeness * rng.normal(size=(40, 4))[patient]
    return frame.assign(patient_id=patient, t=rng.integers(2, size=200))


@pytest.mark.parametrize("layout", ["column", "index", "merged"])
def test_repeated_measures_do_not_count_as_independent_rows(layout):
    frame = visits(2)
    merged = frame.assign(patient_id=frame.patient_id.where(frame.index % 5 == 0))
    data = {"column": frame, "index": frame.set_index("patient_id"), "merged": merged}[layout]
    assert "one row for each subject" in refusal(an.discover, data)
    assert an.discover(data, ignore="patient_id").finished
    found = an.effect(data, "t", "a", randomized=True)
    renamed = frame.rename(columns={"patient_id": "k"})
    assert found.interval == an.effect(renamed, "t", "a", randomized=True, subject="k").interval
    assert "one subject's" in found.notes[0]


def test_subjects_that_do_not_differ_are_pooled():
    assert "patient_id" not in an.discover(visits(0)).scores


def test_drift_is_pointed_out_but_sorting_is_not():
    assert "Successive rows are alike" in notes(an.discover(collider().ewm(alpha=0.2).mean()))
    assert "Successive" not in notes(an.discover(collider().sort_values("c")))


def test_merged_cells_in_the_condition_column_are_named():
    frame = collider().assign(group=["control", *[None] * 9, "drug", *[None] * 9] * 10)
    assert "merged cells" in refusal(an.discover, frame, condition="group", targets={"drug": "a"})


def test_commas_part_the_targets_of_one_condition():
    dataset = load_dataset({"control": collider(), "drug": perturbed()}, targets=["drug=a, b"])
    assert dataset.experiments[0].targets == ("a", "b")
