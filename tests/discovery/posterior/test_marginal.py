"""The marginal likelihood, against numerical integration and against what must be equivalent."""

import numpy as np
import pytest

import ancestral as an
from ancestral.discovery.posterior.records import ACTIVITY, CUT, FREE, SHIFT
from benchmarks.posterior_exact import integrated, score_graphs, target_for


def graph(size, edges=(), links=()):
    layers = np.zeros((4, size, size), bool)
    for layer, arrows in ((1, edges), (3, links)):
        for x, y in arrows:
            layers[layer, x, y] = True
    return layers


def instrumented(rows=500):
    """0 -> 1 -> 2, where 1 and 2 are confounded."""
    z, hidden, x, y = np.random.default_rng(0).normal(size=(4, rows))
    x = 0.7 * z + hidden + x
    return np.column_stack([z, x, 0.5 * x + hidden + y])


@pytest.mark.parametrize(
    ("edges", "links", "tolerance"),
    [
        ([], [], 0.05),
        ([(0, 1), (0, 2), (1, 2)], [], 0.2),
        ([], [(0, 1), (1, 2)], 0.3),
        ([(1, 2)], [(0, 1), (2, 1)], 0.3),
        ([], [(0, 1), (0, 2), (1, 2)], 0.3),
        ([(0, 1), (1, 2)], [(1, 2)], 0.3),
        ([(0, 1)], [(0, 1)], 0.6),  # A bow that nothing identifies.
    ],
)
def test_laplace_matches_integration(edges, links, tolerance):
    data, layers = instrumented(), graph(3, edges, links)
    _, (found,) = score_graphs(target_for(data), layers[None])
    assert found == pytest.approx(integrated(layers, np.corrcoef(data.T), 500), abs=tolerance)


@pytest.mark.parametrize("links", [[(0, 1), (0, 2), (0, 3)], [(0, 1), (0, 2), (1, 3), (2, 3)]])
def test_relays_and_loops_match_integration(links):
    values = np.random.default_rng(0).normal(size=(4, 500))
    for x, y in links:
        values[y] += 0.6 * values[x]
    values += 0.7 * np.random.default_rng(1).normal(size=values.shape)
    layers = graph(4, links=links)
    _, (found,) = score_graphs(target_for(values.T), layers[None])
    assert found == pytest.approx(integrated(layers, np.corrcoef(values), 500), abs=0.4)


def test_only_collisions_tell_hidden_graphs_apart():
    paths = [[(0, 1), (1, 2)], [(2, 1), (1, 0)], [(1, 0), (1, 2)], [(0, 1), (2, 1)]]
    data = np.random.default_rng(0).normal(size=(500, 3)).cumsum(axis=1)
    found = [score_graphs(target_for(data), graph(3, links=links)[None])[1, 0] for links in paths]
    assert found[0] == found[1] == found[2] > found[3] + 10


def test_memory_does_not_mislead_when_a_strong_edge_turns():
    x, y, *rest = np.random.default_rng(0).normal(size=(5, 500))
    data = np.column_stack([x, x + 0.05 * y, *rest])
    links = [(1, 2), (2, 3), (3, 4), (0, 4)]
    graphs = np.array([graph(5, [edge], links) for edge in ((0, 1), (1, 0))])
    from_memory, afresh = (score_graphs(target_for(data), g)[1, -1] for g in (graphs, graphs[1:]))
    assert from_memory == pytest.approx(afresh, abs=0.5)


def test_a_chain_and_a_fork_are_equally_likely():
    chains = [[(0, 1), (1, 2)], [(2, 1), (1, 0)], [(1, 0), (1, 2)]]
    graphs = np.array([graph(3, edges) for edges in chains])
    log_prior, found = score_graphs(target_for(instrumented()), graphs)
    assert np.ptp(found) < 1e-3
    assert np.exp(log_prior - log_prior[0]) == pytest.approx([1, 1, 2])  # Causal orders of each.


def test_a_wide_district_scores_the_same_in_any_column_order():
    """With 19 nodes and experiments, rows span several blocks and some blocks are skipped."""
    model = an.simulate(19, seed=1, density=2, experiments=6)
    tree = graph(19, links=[(node // 2, node) for node in range(1, 19)])
    layers = tree | graph(19, np.argwhere(model.edges), [(9, 12), (3, 17)])
    order = np.random.default_rng(0).permutation(19)
    shuffled = model.data[["condition", *model.ancestors.columns[order]]]
    kinds = [CUT, SHIFT, FREE, ACTIVITY, ACTIVITY, FREE]
    first = score_graphs(target_for(model.data, **model.design), layers[None], kinds)
    moved = layers[:, order][:, :, order]
    second = score_graphs(target_for(shuffled, **model.design), moved[None], kinds)
    assert abs(first[1]) < 1e5
    assert first == pytest.approx(second, abs=0.05)


@pytest.mark.parametrize(("intervention", "kind"), [("shift", SHIFT), ("perfect", CUT)])
def test_the_true_kind_of_intervention_fits_best(intervention, kind):
    model = an.simulate(4, 3000, 2, density=3, experiments=4, intervention=intervention)
    layers = graph(4, np.argwhere(model.edges), np.argwhere(np.triu(model.confounded)))[None]
    target = target_for(model.data, **model.design)
    kinds = CUT, SHIFT, FREE, ACTIVITY
    assert max(kinds, key=lambda each: score_graphs(target, layers, [each] * 4)[1]) == kind


def test_crowded_links_match_integration():
    a, b, error = np.random.default_rng(0).normal(size=(3, 500))
    values, layers = np.array([a, b, a + b + 0.4 * error]), graph(3, links=[(0, 2), (1, 2)])
    _, (found,) = score_graphs(target_for(values.T), layers[None])
    assert found == pytest.approx(integrated(layers, np.corrcoef(values), 500, 5000), abs=0.5)
