"""The sampler beside enumeration, and Laplace's method beside numerical integration.

python -m benchmarks.posterior_exact [--three 500] [--four 500] [--integrated 5] [--large 20]
                                     [--long 20]
"""

import argparse
from functools import cache
from itertools import permutations, product

import numba
import numpy as np
from scipy import stats
from scipy.special import logsumexp, softmax

import ancestral as an
from ancestral.core.budget import Budget
from ancestral.data.loading import load_dataset
from ancestral.discovery.posterior import prior, records
from ancestral.discovery.posterior.chain import advance
from ancestral.discovery.posterior.preparation import prepared
from ancestral.discovery.posterior.sampler import TOLERANCE, Sampler
from ancestral.discovery.posterior.target import target_of
from ancestral.statements.table import StatementTable
from benchmarks.harness import print_header, print_row

FIRST_SEED = 0


@cache
def all_graphs(size):
    """Every pair of acyclic graphs, as [graph, (ancestry, edge, confounding, link), from, to]."""
    x, y = np.triu_indices(size, 1)
    states = np.array(list(product(range(3), repeat=len(x))))
    arrows = np.zeros((len(states), size, size), bool)
    arrows[:, x, y], arrows[:, y, x] = states == 1, states == 2
    is_self = np.eye(size, dtype=bool)
    paths = arrows @ np.linalg.matrix_power(arrows | is_self, size)
    is_acyclic = ~(paths & is_self).any(axis=(1, 2))
    arrows, paths = arrows[is_acyclic], paths[is_acyclic]
    confounded = (paths | is_self).mT @ (paths | is_self) & ~is_self
    measured, hidden = np.divmod(np.arange(len(arrows) ** 2), len(arrows))
    return np.stack([paths[measured], arrows[measured], confounded[hidden], arrows[hidden]], axis=1)


def target_for(data, **design):
    dataset = load_dataset(data, **design)
    knowledge = StatementTable.of([], dataset.names)
    return target_of(prepared(dataset, knowledge), knowledge)


def score_graphs(target, graphs, interventions=()):
    """Each graph's log prior and log marginal likelihood, from a round that has no sweeps."""
    chains, guide = records.blank(records.CHAIN), records.blank(records.GUIDE)
    chains.interventions[0, : len(interventions)] = interventions
    scores = np.empty((2, len(graphs)))
    _score_each(graphs, scores, chains[0], guide[0], target, records.new_fit())
    return scores


@numba.njit(_nrt=False)
def _score_each(graphs, scores, chain, guide, target, fit):
    for g in range(len(graphs)):
        for node in range(graphs.shape[2]):
            chain.parents[node] = chain.sources[node] = 0
            for other in range(graphs.shape[2]):
                chain.parents[node] |= np.int64(graphs[g, 1, other, node]) << other
                chain.sources[node] |= np.int64(graphs[g, 3, other, node]) << other
        advance(chain, guide, target, fit)
        scores[0, g], scores[1, g] = chain.log_prior, chain.log_likelihood


def probabilities_from(log_weights, graphs):
    weights = softmax(log_weights)
    return np.tensordot(weights[weights > 1e-12], graphs[weights > 1e-12, :3], 1)


def sampled(result):
    """The probabilities and their errors, each as [relation, cause, effect]."""
    matrices, prefixes = result.findings.matrices, ("", "edge_", "confounding_")
    return (
        np.array([matrices[p + name] for p in prefixes]) for name in ("probabilities", "errors")
    )


def log_joint(points, graph, correlation, rows):
    """Likelihood times prior, written plainly.

    A point is log error variances, their log hidden shares, effects, and links' correlations.
    """
    size, count = len(correlation), len(points)
    causes, effects = np.nonzero(graph[1])
    parts = np.split(points, np.cumsum([size, size, len(causes)]), axis=1)
    spread, shares, sizes, odds = np.exp(parts[0] / 2), *parts[1:]
    unmix = np.tile(np.eye(size), (count, 1, 1))
    unmix[:, effects, causes] = -sizes * spread[:, effects]
    errors = error_correlations(graph[3], odds / np.hypot(1, odds), np.exp(shares))
    is_valid = np.linalg.eigvalsh(errors)[:, 0] > 1e-9
    errors[~is_valid] = np.eye(size)
    crowding = sum(_log_crowding(errors, graph[3], node) for node in range(size))
    errors *= spread[:, :, None] * spread[:, None]
    misfit = np.linalg.solve(errors, unmix @ correlation @ unmix.mT).trace(axis1=1, axis2=2)
    total = -rows / 2 * (np.linalg.slogdet(errors)[1] + misfit - size)
    share_prior = stats.norm(np.log(prior.HIDDEN_SHARE), prior.HIDDEN_SHARE_SPREAD)
    total += share_prior.logpdf(shares).sum(axis=1) + _log_size_prior(sizes, prior.EFFECT_SCALE)
    total += _log_size_prior(odds, prior.CONFOUNDING_SCALE) + crowding
    return np.where(is_valid, total - size * np.log(prior.LOG_VARIANCE_RANGE), -np.inf)


def error_correlations(links, correlations, shares):
    """A hidden cause is related to earlier ones only through its sources."""
    size, (x, y) = len(links), np.nonzero(links)
    hidden = shares[:, None] * np.eye(size)
    hidden[:, x, y] = hidden[:, y, x] = correlations
    order = np.linalg.matrix_power(links | np.eye(size, dtype=bool), size).sum(axis=0).argsort()
    for position, node in enumerate(order):
        sources, earlier = np.flatnonzero(links[:, node]), order[:position]
        rows = hidden[:, sources]
        strengths = np.linalg.solve(rows[:, :, sources], rows[:, :, [node]])
        implied = (strengths * rows[:, :, earlier]).sum(axis=1)
        hidden[:, node, earlier] = hidden[:, earlier, node] = implied
    return np.where(np.eye(size), 1.0, hidden)


def _log_crowding(errors, links, node):
    """The charge for links that together leave a node far less than they would one by one."""
    sources = np.flatnonzero(links[:, node])
    family = np.append(sources, node)
    left = 1 / np.linalg.inv(errors[:, family][:, :, family])[:, -1, -1]
    ratio = left / np.prod(1 - errors[:, node, sources] ** 2, axis=1)
    return (2 * len(sources) - 1) * np.log(np.minimum(ratio / prior.CROWDED, 1))


def _log_size_prior(sizes, scale):
    def density(t):
        return (1 + t**2 / 4) ** -2.5 * (1 - 0.95 * np.exp(-0.5 * (t / 0.52) ** 2))

    grid = np.linspace(-50, 50, 2001)
    return np.log(density(sizes / scale) / scale / np.trapezoid(density(grid), grid)).sum(axis=1)


def integrated(graph, correlation, rows, draws=2000):
    """The log marginal likelihood by adaptive importance sampling."""
    rng = np.random.default_rng(0)
    dimensions = 2 * len(correlation) + graph[1].sum() + graph[3].sum()
    proposal = stats.multivariate_t(np.zeros(dimensions), 0.1 * np.eye(dimensions), df=6)
    for _ in range(5 + dimensions // 2):
        points = proposal.rvs(draws, rng).clip(-20, 20)
        log_weights = log_joint(points, graph, correlation, rows) - proposal.logpdf(points)
        tempered = (softmax(log_weights * 0.7**k) for k in range(60))
        weights = next(w for w in tempered if 1 / (w @ w) > draws / 20)
        proposal = stats.multivariate_t(weights @ points, np.cov(points.T, aweights=weights), df=6)
    return logsumexp(log_weights) - np.log(draws)


def compare_with_enumeration(size, models):
    graphs, gaps, errors = all_graphs(size), [], []
    for seed in range(FIRST_SEED, FIRST_SEED + models):
        data = an.simulate(size, seed=seed).data
        exact = probabilities_from(score_graphs(target_for(data), graphs).sum(axis=0), graphs)
        found, error = sampled(an.discover(data, method="posterior", time_limit=None, jobs=1))
        gaps.append(np.abs(found - exact)[~np.isnan(found)])
        errors.append(error[~np.isnan(found)])
    print_gaps(size, len(graphs), gaps, errors)


def compare_with_integration(rows, models):
    graphs, gaps = all_graphs(3), []
    for seed in range(FIRST_SEED, FIRST_SEED + models):
        data = an.simulate(3, rows, seed).data
        log_prior, laplace = score_graphs(target_for(data), graphs)
        exact = laplace.copy()
        for g in np.flatnonzero(log_prior + laplace > (log_prior + laplace).max() - 8):
            exact[g] = integrated(graphs[g], data.corr().to_numpy(), rows)
            if abs(exact[g] - laplace[g]) > 1:  # It may be one wild draw.
                exact[g] = integrated(graphs[g], data.corr().to_numpy(), rows, 20_000)
        both = [probabilities_from(log_prior + scores, graphs) for scores in (laplace, exact)]
        gaps += [np.abs(both[0] - both[1])[:, x, y] for x, y in permutations(range(3), 2)]
    print_row(rows, models, np.mean(gaps), np.max(gaps))


def compare_with_fresh_fits(rows, models):
    """Large districts as they are fitted, from memory, beside fitting each one afresh."""
    gaps, errors, size = [], [], 6
    for seed in range(FIRST_SEED, FIRST_SEED + models):
        data = an.simulate(size, rows, seed, confounding=1.5).data
        usual, fresh = target_for(data), target_for(data)
        fresh.design[0].largest_shared = size
        first, second = (Sampler(t, 0, Budget()).run(tolerance=0.02)[0] for t in (usual, fresh))
        is_pair = ~np.eye(size, dtype=bool)
        gaps.append(np.abs(first.probabilities - second.probabilities)[:, is_pair])
        errors.append(np.hypot(first.errors, second.errors)[:, is_pair])
    print_gaps(size, rows, gaps, errors)


def compare_with_long_runs(size, models):
    """Whether the reported errors hold where enumeration cannot reach."""
    gaps, errors = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + models):
        target = target_for(an.simulate(size, seed=seed).data)
        usual = Sampler(target, 0, Budget()).run()[0]
        long = Sampler(target, 1, Budget()).run(tolerance=TOLERANCE / 3)[0]
        is_open = np.abs(long.probabilities - 0.5) < 0.45
        gaps.append(np.abs(usual.probabilities - long.probabilities)[is_open])
        errors.append(np.hypot(usual.errors, long.errors)[is_open])
    print_gaps(size, 500, gaps, errors)


def print_gaps(size, count, gaps, errors):
    models, gaps, errors = len(gaps), np.hstack(gaps), np.hstack(errors)
    spread = gaps.mean(), np.quantile(gaps, 0.99), gaps.max()
    print_row(size, count, models, *spread, f"{(gaps <= 2 * errors).mean():.1%}")


def main(three=500, four=500, integrated=5, large=20, long=20):
    gaps = "Models", "Mean gap", "99%", "Largest", "Within 2 errors"
    print_header("Variables", "Graphs", *gaps)
    for size, models in ((3, three), (4, four)):
        if models:
            compare_with_enumeration(size, models)
    print_header("Rows", "Models", "Mean gap to integration", "Largest")
    for rows in (100, 500) if integrated else ():
        compare_with_integration(rows, integrated)
    print_header("Variables", "Rows", *gaps)
    if large:
        compare_with_fresh_fits(500, large)
        compare_with_fresh_fits(10_000, large)
    print_header("Variables", "Rows", *gaps)
    for size in (8, 20) if long else ():
        compare_with_long_runs(size, long)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"three": 500, "four": 500, "integrated": 5, "large": 20, "long": 20}
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default, help="how many models")
    main(**vars(parser.parse_args()))
