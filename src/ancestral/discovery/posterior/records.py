"""The records that the compiled code works on.

Each has a fixed size and travels as one pointer, so the hot loops allocate nothing and count no
references. A set of variables is a bit mask.
"""

from typing import NamedTuple

import numpy as np

from ancestral.core.compiled import compiled_with
from ancestral.core.memory import aligned

MOST_VARIABLES = 63
MOST_EXPERIMENTS = 200
MOST_TERMS = 400
"""The terms of one district. Larger districts are ruled out."""
MOST_HIDDEN_TERMS = 200
"""Those of them that describe its hidden causes."""
MOST_PARAMETERS = 1_200
"""The same, with the copies that experiments add."""
WIDTH = 8
CHAINS = 16
SAMPLES_PER_ROUND = 8
ARCHIVED = 2 * CHAINS * SAMPLES_PER_ROUND  # The last round, chain by chain, and the one before.
NEIGHBOURHOODS = 256

# What an experiment may have done.
CUT = 0  # The targets lose their causes, measured and hidden.
SHIFT = 1  # They keep their causes, and change in mean and variance.
FREE = 2  # They depend on their causes in a new way.
ACTIVITY = 3  # So do their direct effects: a drug blocks what a protein does, not its level.
INTERVENTIONS = 4

# The state of a pair (x, y) is 0 for no edge, 1 for x -> y or 2 for y -> x, plus 3 times the same
# for the link between their hidden causes.
PAIR_STATES = 9
ANCESTRY, EDGE, CONFOUNDING = range(3)

_SIDE = MOST_VARIABLES + 1 + WIDTH
_MASKS = np.int64, (_SIDE,)
_SQUARE = np.float64, (_SIDE, _SIDE)
_PER_TERM = np.uint32, (MOST_TERMS,)
_NODE_BY_TERM = np.float64, (_SIDE, MOST_TERMS + WIDTH)
_PAIRS = MOST_VARIABLES * (MOST_VARIABLES + 1) // 2 + 1
_SLOPES = np.float64, (MOST_HIDDEN_TERMS // WIDTH, _PAIRS, WIDTH)
_PER_PARAMETER = np.float64, (MOST_PARAMETERS,)
_CONDITIONS = MOST_EXPERIMENTS + 1

DESIGN = np.dtype(
    [
        ("variables", np.int64),
        ("experiments", np.int64),
        ("rows", np.float64, (_CONDITIONS,)),  # Of each experiment, and then of all conditions.
        ("targets", np.int64, (_CONDITIONS,)),
        ("mean_range", np.float64),
        ("largest_shared", np.int64),  # The most members of a small district; see `start`.
        ("count_prior", np.float64, (2, _SIDE * _SIDE // 2)),  # By edges, and by links.
        ("role_prior", *_SQUARE),  # By a variable's numbers of parents and of children.
        ("kind_prior", np.float64, (_CONDITIONS,)),  # By the number of experiments of a kind.
    ],
    align=True,
)

# What a chain knows of a graph's districts. Keys and scores stand at the lowest member.
_DISTRICTS = np.dtype(
    [
        ("keys", *_MASKS),
        ("scores", np.float64, (_SIDE,)),
        ("remembered", np.int64),  # The members of large districts.
        ("memory", np.float64, (2, _SIDE, _SIDE)),  # Of their modes; see `start`.
    ]
)

CHAIN = np.dtype(
    [
        ("parents", *_MASKS),
        ("sources", *_MASKS),  # The parents of each variable's hidden cause.
        ("ancestors", *_MASKS),  # These five follow from the two above; see `relatives`.
        ("hidden_ancestors", *_MASKS),
        ("linked", *_MASKS),
        ("colliding", *_MASKS),
        ("spouses", *_MASKS),
        ("children", *_MASKS),  # Room for counting them.
        ("interventions", np.int64, (_CONDITIONS,)),
        ("kept_parents", *_MASKS),  # The graph before the move that is being tried.
        ("kept_sources", *_MASKS),
        ("districts", _DISTRICTS),
        ("kept_districts", _DISTRICTS),
        ("arrows", np.int64),  # Edges and links.
        ("power", np.float64),  # Of the likelihood; below 1 while annealing.
        ("refitted", np.int64),  # The rows of `districts.memory` that the move wrote.
        ("log_prior", np.float64),
        ("log_likelihood", np.float64),
        ("best", np.float64),  # The highest log posterior of the round.
        ("broken", np.int64),  # How many certain statements the graph contradicts.
        ("number", np.int64),  # Among the chains.
        ("random", np.uint64),
        ("step", np.int64),
        ("counts", np.int32, (3, _SIDE, _SIDE)),  # Of each relation.
        ("state_counts", np.int32, (_SIDE * _SIDE // 2, PAIR_STATES)),
        ("differences", np.int64, (ARCHIVED,)),  # From each archived graph.
        ("samples", np.int64, (SAMPLES_PER_ROUND, 2, _SIDE)),
    ],
    align=True,
)

GUIDE = np.dtype(
    [
        ("pairs", np.int32, (_SIDE * _SIDE // 2, 2)),
        ("chances", np.float64, (_SIDE, _SIDE, PAIR_STATES)),  # Of proposing each pair state.
        ("neighbourhoods", np.int32, (NEIGHBOURHOODS, _SIDE)),  # Variables, closely linked first.
        ("archive", np.int64, (2, _SIDE, ARCHIVED)),  # Parents and sources in earlier graphs.
        ("sweeps", np.int64),
        ("first_power", np.float64),  # Of the likelihood; it rises to 1 during the round.
    ],
    align=True,
)

# One district while it is being fitted; `gaussian` and `hidden` explain the matrices. Its terms are
# the nodes' error variances, coefficients (left node, right variable), the covariances of links
# (left node, right node), the log hidden variances of relays, and changes of loading. A group is an
# experiment that changed the district; group 0 pools all other rows.
DISTRICT = np.dtype(
    [
        ("moments", *_SQUARE),
        ("error_by_variable", *_SQUARE),
        ("error_moments", *_SQUARE),
        ("precision", *_SQUARE),
        ("misfit", *_SQUARE),
        ("hidden", *_SQUARE),
        ("units", np.float64, (WIDTH + 1, WIDTH)),  # An identity matrix, and a row of zeros.
        ("loading", np.float64, (_SIDE,)),
        ("strength", np.float64, (MOST_TERMS,)),
        ("reach", np.float64, (MOST_TERMS, _SIDE)),
        ("slopes", *_SLOPES),
        ("group_slopes", *_SLOPES),
        ("k_slopes", np.float64, (_SIDE * MOST_VARIABLES, WIDTH)),
        ("k_slopes_k", np.float64, (_PAIRS, WIDTH)),
        ("v", *_NODE_BY_TERM),
        ("k_v", *_NODE_BY_TERM),
        ("product", *_NODE_BY_TERM),
        ("term_information", np.float64, (MOST_TERMS + WIDTH, MOST_TERMS + WIDTH)),
        ("information", np.float64, (MOST_PARAMETERS, MOST_PARAMETERS + 3 * WIDTH)),
        ("inverse_root", np.float64, (MOST_PARAMETERS, MOST_PARAMETERS + 3 * WIDTH)),
        ("term_gradient", np.float64, (1, MOST_TERMS + WIDTH)),
        ("value", *_PER_PARAMETER),
        ("variance", *_PER_PARAMETER),
        ("squared_scale", *_PER_PARAMETER),  # Of its prior, if that has a dent; else 0.
        ("step", *_PER_PARAMETER),
        ("bend", *_PER_PARAMETER),  # The part of the step that grows with its square.
        ("gradient", *_PER_PARAMETER),
        ("nodes", np.uint32),
        ("first_link", np.uint32),
        ("first_relay", np.uint32),
        ("first_loading", np.uint32),
        ("terms", np.uint32),
        ("groups", np.int64),
        ("parameters", np.int64),
        ("first_shared", np.int64),
        ("moved", np.int64),  # The nodes whose parents the move changed.
        ("involved", np.int64),  # The nodes, their parents and the constant.
        ("floor", np.float64),  # Below this, the score is of no interest.
        ("close_enough", np.float64),
        ("effort", np.float64),  # Roughly, the nanoseconds spent.
        ("variable", np.uint32, (_SIDE,)),  # Of each node.
        ("links_of", np.uint32, (_SIDE,)),  # The first of the terms that link it to its sources.
        ("confounded", *_MASKS),  # The nodes that share a hidden cause with each node.
        ("pairs", np.uint32),  # How many such pairs there are.
        ("pairs_of", np.uint32, (_SIDE,)),  # The first of a node's pairs with earlier nodes.
        ("ends", np.uint32, (_PAIRS, 2)),  # Of each pair, the later node first.
        ("pair", np.uint32, (_SIDE, _SIDE)),  # Of two nodes; see `layout`.
        ("left", *_PER_TERM),
        ("right", *_PER_TERM),
        ("experiment", np.uint32, (_CONDITIONS,)),  # Of each group.
        ("rows", np.float64, (_CONDITIONS,)),
        ("cut", np.int64, (_CONDITIONS,)),  # The variables that lose their causes.
        ("parameter", np.int32, (_CONDITIONS, MOST_TERMS)),  # Of each term; -1 if it is cut.
        ("owner", np.uint32, (MOST_PARAMETERS, 2)),  # The first group and the term that use it.
        ("first", np.uint32, (MOST_PARAMETERS,)),  # The first parameter that it meets.
    ],
    align=True,
)


class Target(NamedTuple):
    """The posterior to sample: a DESIGN, sums of products, CLAIMs and the scores known so far."""

    design: np.ndarray
    sums: np.ndarray
    claims: np.ndarray
    cache: np.ndarray


merged = compiled_with(_nrt=False, inline="always")
"""For a thin layer over much code, which would otherwise be compiled once more."""


def blank(record: np.dtype, count: int = 1) -> np.recarray:
    """Zeroed records that start on a cache line, as blocks of WIDTH numbers like to."""
    return aligned((count,), record).view(np.recarray)


def new_fit() -> np.record:
    fit = blank(DISTRICT)[0]
    fit.units = np.eye(WIDTH + 1, WIDTH)
    return fit
