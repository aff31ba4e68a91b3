from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

import ancestral as an
from ancestral.insight.verdicts import LOG_ODDS, NATS, ONE_GRAPH, VOTES
from ancestral.reporting import fonts, palette
from tests.results import AWKWARD, of_scores, pathway, unfinished


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def test_colours_tell_scores_apart_from_a_tenth_to_infinity():
    sizes = np.array([0.1, 1.5, NATS.strong_claim, 50, 1400, np.inf])
    assert palette.band_numbers(np.r_[-sizes[::-1], 0, sizes], NATS).tolist() == list(range(13))
    assert len({band.colour for band in palette.bands(NATS)}) == 13


@pytest.mark.parametrize("scale", [NATS, LOG_ODDS, VOTES, ONE_GRAPH])
def test_each_answer_has_its_own_side_of_every_scale(scale):
    bands = palette.bands(scale)
    no, open_, yes = (bands[n] for n in palette.band_numbers(np.array([-1, 0, 1]), scale))
    assert open_.colour == palette.CANNOT_TELL
    assert no.colour[1:3] < no.colour[5:] and yes.colour[1:3] > yes.colour[5:]


def test_the_row_of_the_heat_map_is_the_cause():
    axes = of_scores([[0, 500], [0, 0]]).plot().axes[0]
    colours = axes.collections[0].get_array()
    assert to_hex(colours[0, 1]) == palette.bands(NATS)[-2].colour
    assert to_hex(colours[1, 0]) == palette.CANNOT_TELL
    assert (axes.get_ylabel(), axes.yaxis_inverted()) == ("Cause", True)


def test_unproven_scores_are_drawn_as_bounds():
    axes = unfinished().plot().axes[0]
    assert {"≥20", "≤\N{MINUS SIGN}2"} <= {text.get_text() for text in axes.texts}
    assert len(axes.collections[1].get_paths()) == 3


@pytest.mark.parametrize("kind", ["heatmap", "graph"])
def test_awkward_names_stay_text(kind, tmp_path):
    pathway(AWKWARD).plot(tmp_path / "plot.svg", kind=kind)
    assert set(AWKWARD[:3]) <= set(svg_texts(tmp_path / "plot.svg"))


@pytest.mark.parametrize("name, start", [("plot.png", b"\x89PNG"), ("plot.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(name, start, tmp_path):
    pathway().plot(tmp_path / name, kind="graph")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_plots_go_on_the_users_axes():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert pathway().plot(ax=left) is pathway().plot(ax=right, kind="graph") is figure
    assert [text.get_text() for text in right.texts] == ["dose", "drug", "effect"]


def test_an_empty_graph_says_so_and_an_unknown_kind_is_refused():
    result = of_scores(np.zeros((3, 3)))
    assert "No causal relation" in result.plot(kind="graph").axes[0].texts[0].get_text()
    with pytest.raises(an.InputError, match="heatmap"):
        result.plot(kind="heat")


def test_a_figure_says_by_itself_that_its_claims_are_weak_or_unfinished():
    result = of_scores([[0, 1], [-1, 0]], "fci", finished=False)
    graph, heat_map = (
        result.plot(kind=k).axes[0].texts[-1].get_text() for k in ("graph", "heatmap")
    )
    assert "weak claims" in graph and "did not finish" in graph and "did not finish" in heat_map


def test_notebooks_get_escaped_html_and_an_image():
    result = pathway(AWKWARD)
    for html in (result._repr_html_(), result.explain(*AWKWARD[:2])._repr_html_()):
        assert "<script>" not in html and "&lt;script&gt;" in html
    assert result.plot(kind="graph")._repr_png_().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["heatmap", "graph"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_glyph_that_the_usual_font_lacks_comes_from_another(tmp_path, monkeypatch, kind, order):
    monkeypatch.setattr(fontManager, "ttflist", fontManager.ttflist[::order])
    fonts._families_with.cache_clear()
    name = "\N{HIRAGANA LETTER NO}"  # One of matplotlib's own fonts, STIX, has it.
    result = an.solve([an.causes(name, "b")])
    figure = result.plot(tmp_path / "plot.png", kind=kind)
    families = [text.get_fontfamily() for text in figure.findobj(Text) if text.get_text() == name]
    assert families and all(len(family) == 2 for family in families)
