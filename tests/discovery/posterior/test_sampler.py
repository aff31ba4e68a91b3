"""The chains, against enumeration of every graph."""

from functools import cache
from itertools import product

import numba
import numpy as np
import pytest
from scipy.special import logsumexp

import ancestral as an
from ancestral.core.budget import Budget
from ancestral.discovery.posterior import moves, records
from ancestral.discovery.posterior.guide import first_parents
from ancestral.discovery.posterior.knowledge import certainties, claims_of
from ancestral.discovery.posterior.records import INTERVENTIONS
from ancestral.discovery.posterior.sampler import Sampler
from ancestral.graphs.mixed_graph import MixedGraph
from ancestral.statements.table import StatementTable
from benchmarks.posterior_exact import all_graphs, probabilities_from, score_graphs, target_for

NAMES = "v0", "v1", "v2"


def assert_samples(target, log_weights, graphs, gap=0.02):
    tally, agreed = Sampler(target, 0, Budget()).run(tolerance=0.005)
    assert agreed
    assert np.abs(tally.probabilities - probabilities_from(log_weights, graphs)).max() < gap


@pytest.mark.parametrize(("size", "rows"), [(2, 200), (3, 50), (3, 10_000), (4, 500)])
def test_matches_enumeration(size, rows):
    target, graphs = target_for(an.simulate(size, rows, 5, density=1.5).data), all_graphs(size)
    assert_samples(target, score_graphs(target, graphs).sum(axis=0), graphs)


def test_matches_enumeration_over_kinds_of_intervention():
    model, graphs = an.simulate(3, 40, 1, experiments=2), all_graphs(3)
    target = target_for(model.data, **model.design)
    kinds = product(range(INTERVENTIONS), repeat=2)
    log_weights = logsumexp([score_graphs(target, graphs, k).sum(axis=0) for k in kinds], axis=0)
    assert_samples(target, log_weights, graphs)


def test_large_districts_that_start_from_memory_match_enumeration():
    data, graphs = an.simulate(4, 500, 5, density=1.5, confounding=2).data, all_graphs(4)
    target = target_for(data)
    target.design[0].largest_shared = 2
    assert_samples(target, score_graphs(target_for(data), graphs).sum(axis=0), graphs, 0.04)


def test_giving_up_early_loses_no_good_moves_on_a_long_table():
    data = an.simulate(6, 10_000, 4, confounding=1.5).data
    usual, thorough = target_for(data), target_for(data)
    thorough.design[0].largest_shared = 6
    first, second = (Sampler(t, 0, Budget()).run(tolerance=0.015)[0] for t in (usual, thorough))
    assert np.abs(first.probabilities - second.probabilities).max() < 0.08


@pytest.mark.parametrize(("number", "can_jump"), [(2, False), (3, True)])
def test_a_chain_does_not_borrow_from_its_own_last_round(number, can_jump):
    """Chain 2 alone visited 0 -> 1, where the chain now is; all others were at the empty graph."""
    chain, guide = records.blank(records.CHAIN)[0], records.blank(records.GUIDE)[0]
    guide.neighbourhoods[:, :3] = range(3)
    guide.archive[0, 1, 2 * records.SAMPLES_PER_ROUND] = chain.parents[1] = 1
    chain.number = number
    borrow = numba.njit(lambda chain, guide: moves.borrow(chain, guide, 3))
    assert any(borrow(chain, guide) > -np.inf for _ in range(20)) == can_jump


@pytest.mark.parametrize(("low", "stranded"), [(3, 3), (12, 0)])
def test_only_a_minority_of_chains_counts_as_stranded(low, stranded):
    sampler = Sampler(target_for(an.simulate(3).data), 0, Budget())
    levels = np.r_[-100.0 * np.arange(1, low + 1), np.zeros(16 - low)]
    sampler._chains.best = sampler._chains.log_likelihood = levels
    assert sampler._stranded().sum() == stranded


def test_chains_start_with_arrows_to_what_experiments_moved():
    model = an.simulate(6, 5000, 3, density=2, experiments=6)
    parents = first_parents(target_for(model.data, **model.design), np.random.default_rng(0))
    arrows = parents >> np.arange(6)[:, None] & 1 == 1
    assert not (arrows & ~model.ancestors.to_numpy()).any()
    assert arrows[model.edges.to_numpy()].mean() > 0.7


@cache
def mixed_graphs():
    return [MixedGraph.from_matrices(NAMES, layers[1], layers[2]) for layers in all_graphs(3)]


def holds(statement):
    """In each graph on three variables."""
    ancestry, edges, confounding, _ = all_graphs(3).transpose(1, 0, 2, 3)
    xs = [NAMES.index(x) for x in statement.xs]
    if statement.kind == "randomized":
        return ~(edges | confounding)[:, :, xs[0]].any(axis=1)
    if statement.kind.endswith("dependent"):
        query = statement.x, statement.y, statement.given
        separated = np.array([graph.is_separated(*query) for graph in mixed_graphs()])
        return separated == (statement.kind == "independent")
    relation = edges if statement.kind.endswith("edge") else ancestry
    return relation[:, xs, NAMES.index(statement.y)].any(axis=1) != statement.kind.startswith("no")


@pytest.mark.parametrize("weight", [1.5, None])
@pytest.mark.parametrize(
    "said",
    [
        [(an.causes, "v0", "v1"), (an.no_edge, "v0", "v1")],
        [(an.not_causes, "v0", "v1"), (an.edge, "v2", "v1")],
        [(an.causes_any, ["v0", "v1"], "v2"), (an.randomized, "v1")],
        [(an.independent, "v0", "v1"), (an.dependent, "v0", "v1", "v2")],
        [(an.independent, "v0", "v2", "v1"), (an.dependent, "v0", "v2")],
    ],
)
def test_knowledge_reweights_the_graphs(said, weight):
    knowledge = StatementTable.of([make(*names, weight=weight) for make, *names in said], NAMES)
    target, graphs = target_for(an.simulate(3, 30, 2).data), all_graphs(3)
    charges = sum(np.where(holds(statement), 0, statement.weight) for statement in knowledge)
    log_weights = score_graphs(target, graphs).sum(axis=0) - charges
    assert_samples(target._replace(claims=claims_of(knowledge)), log_weights, graphs)
    known = certainties(knowledge)
    is_settled = ~np.isnan(known)
    assert (graphs[np.isfinite(charges), :3][:, is_settled] == known[is_settled]).all()
