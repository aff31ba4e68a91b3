import random
import re
from itertools import pairwise

import networkx as nx
import pytest

from ancestral import InputError, MixedGraph, identify, read_graph
from ancestral.graphs.files import WRITERS, parse_graph
from tests.shared import shared_path

GRAPHS = [
    MixedGraph.from_edges([("a", "b"), ("u", "a")], ["alone"], latent="u"),
    MixedGraph.from_edges([("a", "b"), ("a", "<->", "b"), ("c", "<->", "b")]),
    MixedGraph.from_edges([("a", "--", "b"), ("b", "c")]),
    MixedGraph.from_edges([("a", "c"), ("b", "c")], kind="cpdag"),
    MixedGraph.from_edges([("o", "o-o", "b"), ("b", "o->", "c"), ("c", "<->", "d"), ("c", "1")]),
]
ODD_NAMES = [
    *("p44/42", "two words", "é β", "<b>x</b>", "=1+1", 'say "hi"', "back\\", "a\\nb", "a -> b"),
    *("node", "graph", "&lt;", "x;y", "}", "line\nbreak", "# no", "-1", "x\nGraph Nodes:"),
]


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("graph", GRAPHS)
def test_round_trip(graph, format):
    assert read_graph(graph.to_text(format)) == graph


@pytest.mark.parametrize("format", ["dagitty", "dot", "graphml"])
def test_odd_names_and_roles_survive(format):
    graph = MixedGraph.from_edges(pairwise(ODD_NAMES), exposure=ODD_NAMES[3], outcome=ODD_NAMES[5])
    assert read_graph(graph.to_text(format)) == graph


def test_refuses_names_that_a_format_cannot_hold(tmp_path):
    with pytest.raises(InputError, match="'two words'"):
        MixedGraph.from_edges([("two words", "b")]).save(tmp_path / "graph.txt")
    with pytest.raises(InputError, match="GraphML cannot hold"):
        MixedGraph.from_edges([("\x1b", "b")]).save(tmp_path / "graph.graphml")
    with pytest.raises(InputError, match="which format"):
        GRAPHS[0].save(tmp_path / "graph.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".dagitty", ".dot", ".graphml", ".txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, suffix, encoding):
    graph, path = MixedGraph.from_edges([("é", "o->", "b")]), tmp_path / f"graph{suffix}"
    graph.save(path)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert read_graph(path) == read_graph(str(path)) == graph


def test_dagitty_chains_groups_and_marks():
    graph = read_graph('dag{ bb="0,0,1,1" x[e] y [outcome,pos="1,2"]; u[latent] u->{x y} y<-m<-x }')
    assert set(graph.edges) == {(x, "->", y) for x, y in ("ux", "uy", "xm", "my")}
    assert (graph.exposure, graph.outcome, graph.latent) == (("x",), ("y",), ("u",))
    assert read_graph("a -> b <-> c").edges == [("a", "->", "b"), ("b", "<->", "c")]


def test_dot_as_people_write_it():
    graph = read_graph(
        """/* a study */ strict digraph "my study" { rankdir=LR; node [shape=box]
        U [label="Unobserved", observed="no"]  // hidden
        a:n -> b, c [label=<<i>x</i>>, weight=-0.5]
        subgraph cluster_0 { edge [dir=both]; c -> d }
        d -> "e" + "f" [dir=back]; b -> d; }"""
    )
    expected = [("a", "b"), ("a", "c"), ("c", "<->", "d"), ("ef", "d"), ("b", "d")]
    assert graph == MixedGraph.from_edges(expected, ["U"], latent="U")


def test_numbered_nodes_take_their_labels():
    text = "digraph { 0 [label=X1]; 1 [label=X2]; 0 -> 1 [arrowtail=odot, dir=both] }"
    assert read_graph(text).edges == [("X1", "o->", "X2")]
    numbered = nx.DiGraph([("n0", "n1")])
    nx.set_node_attributes(numbered, {"n0": "rain", "n1": "mud"}, "name")
    assert read_graph("\n".join(nx.generate_graphml(numbered))).edges == [("rain", "->", "mud")]


def test_tetrad_properties_and_further_sections():
    graph = read_graph(
        "Graph Nodes:\na;b;c d\n\nGraph Edges:\n1. a --> b dd nl\n2. b <-o c d [no edge]:0.1;\n\n"
        "Graph Attributes:\nScore: -1.5\n\nAmbiguous triples (i.e. list of triples):\n<a, b, c>\n"
    )
    assert graph.edges == [("a", "->", "b"), ("c d", "o->", "b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag {\na -> b\n", "Line 3: expected a closing }"),
        ("dag { il-6 -> crp }", "double quotes"),
        ("dag { a -> }", "expected a name"),
        ("dga { a -> b }", "expected one of dag"),
        ("dag { a -> b } dag { c }", "nothing more"),
        ("dag " + "{" * 5000, "levels of braces"),
        ("a,b\n1,2\n", "not a graph"),
        ("Graph Nodes:\nraf;mek\nGraph Edges:\n1. raf --> Mek", "Line 4.*'mek'"),
        ("<graphml><graph>", "not valid GraphML"),
        ("no_such_file.dot", "Cannot read"),
        (3, "not int"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_graph(text)


@pytest.mark.parametrize("format", WRITERS)
def test_damaged_text_gives_a_graph_or_a_refusal(format):
    rng, refused = random.Random(0), 0
    for _ in range(500):
        text = rng.choice(GRAPHS).to_text(format)
        for _ in range(rng.randint(1, 3)):
            start, source = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
            inserted = rng.choice(["", text[source : source + 12], *'{}[]"<>\\=-@;:\n\0'])
            text = text[:start] + inserted + text[start + rng.choice([0, 1, 8, 9999]) :]
        try:
            graph = parse_graph(text)
        except InputError:
            refused += 1
        else:
            assert MixedGraph.from_dict(graph.to_dict()) == graph
    assert 0 < refused < 500


def test_published_graphs():
    paths = sorted(shared_path("data/dagitty").iterdir())
    assert len(paths) == 12
    for path in paths:
        graph = read_graph(path)
        assert len(graph.edges) == len(re.findall("->", path.read_text()))
        assert len(graph.exposure) == len(graph.outcome) == 1
    sachs = read_graph(shared_path("data/tetrad/sachs.2005.ground.truth.graph.txt"))
    assert len(sachs.edges) == 20


def test_accents_in_a_file_are_one_name_however_they_are_composed(tmp_path):
    path = tmp_path / "graph.txt"
    path.write_text("dag { cafe\N{COMBINING ACUTE ACCENT} -> y  x -> café }", encoding="utf-8")
    assert read_graph(path).ancestors("y") == ("café", "x")


def test_an_empty_file_is_refused_without_a_log_message(tmp_path, caplog):
    (path := tmp_path / "graph.txt").touch()
    with pytest.raises(InputError, match="empty"):
        read_graph(path)
    assert not caplog.records


def test_look_alike_notations_are_not_misread():
    with pytest.raises(InputError, match="a circle is @"):
        read_graph("pag{x o-> y}")
    assert not read_graph("dag{u[latent=false] u -> y}").latent
    text = "Graph Nodes:\nx;y;w\n\nGraph Edges:\n1. x --> y pd pl\n2. w <-> y\n"
    assert not identify(text, "x", "y").identifiable
