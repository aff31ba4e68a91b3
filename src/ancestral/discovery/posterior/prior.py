"""The prior, on graphs and on the sizes of effects. It has no units and favours no column.

Graphs. One acyclic graph has edges between the variables, and another has links between their
hidden causes. Each has a Beta prior on its density, which is integrated out, and arrows that point
as if along a random causal order. Experiments tend to be of one kind.

Sizes. An effect is the change for one standard deviation of the cause, in standard deviations of
the error. A link's error correlation r enters as r / sqrt(1 - r^2), which is the same scale. Both
follow Student's t with a dent at 0: an arrow claims an effect of some size. Private noise dilutes a
link, so its scale is smaller. The tails match, so no correlation is too strong for it.
"""

import math

import numpy as np

from ancestral.core.compiled import inner

EFFECT_SCALE = 0.42
CONFOUNDING_SCALE = 0.26
HIDDEN_SHARE, HIDDEN_SHARE_SPREAD = 0.7, 0.25  # Of a relay's error variance; log-normal.
LOG_VARIANCE_RANGE = 5.0
CROWDED = 0.7  # See `hidden.log_crowding`.
_DENT_DEPTH, _DENT_WIDTH = 0.95, 0.52  # The width is in units of the scale.
_DEGREES = 1.0, 1.0  # The expected direct edges, and hidden links, at a variable.
_FIRMNESS = 3.0, 1.5  # How many observed arrows each expectation is worth.
_KIND_FIRMNESS = 0.5  # The same, in experiments, for each kind of intervention.


def set_graph_prior(design: np.record) -> None:
    """Fill in the tables that `score.log_graph_prior` adds up."""
    variables = int(design.variables)
    sizes = np.arange(variables * (variables - 1) // 2 + 1)
    for kind, (degree, firmness) in enumerate(zip(_DEGREES, _FIRMNESS, strict=True)):
        absent = firmness * max((variables - 1) / degree - 1, 1)
        design.count_prior[kind, sizes] = _log_gamma(firmness + sizes)
        design.count_prior[kind, sizes] += _log_gamma(absent + sizes[::-1])
    design.count_prior[:, sizes] -= sizes * math.log(2)
    design.role_prior[:variables, :variables] = _role_prior(variables)
    counts = np.arange(design.experiments + 1)
    design.kind_prior[counts] = _log_gamma(_KIND_FIRMNESS + counts)


def _role_prior(variables: int) -> np.ndarray:
    """How much likelier a random order makes a variable's arrows than a coin for each would."""
    log_factorial = _log_gamma(np.arange(2 * variables) + 1.0)
    parents, children = np.ogrid[:variables, :variables]
    edges = parents + children
    orders = log_factorial[parents] + log_factorial[children] - log_factorial[edges + 1]
    return orders + edges * math.log(2)


def _log_gamma(values: np.ndarray) -> np.ndarray:
    return np.array([math.lgamma(value) for value in values])


def _undented_share() -> float:
    size, spacing = np.linspace(-20, 20, 2001, retstep=True)
    dent = _DENT_DEPTH * np.exp(-0.5 * (size / _DENT_WIDTH) ** 2)
    return float(1 - (12 / (4 + size**2) ** 2.5 * dent).sum() * spacing)


_UNDENTED_SHARE = _undented_share()


@inner
def normal(value: float, spread: float) -> float:
    """The normal density, kept from underflow."""
    return math.exp(-0.5 * min((value / spread) ** 2, 50.0)) / (spread * math.sqrt(2 * math.pi))


@inner
def student(value: float, squared_scale: float) -> tuple[float, float]:
    """Student's density with 4 degrees of freedom, and the precision of a normal as steep."""
    inverse = 1 / (4 * squared_scale + value * value)
    return 12 * (squared_scale * inverse) ** 2 * math.sqrt(inverse), 5 * inverse


@inner
def shape_factor(value: float, variance: float, squared_scale: float) -> float:
    """What Laplace's method misses, averaged over a normal posterior: the dent, and the tails.

    The dent at the mode would not do: a weakly identified parameter spreads far beyond it.
    """
    square, squared_width = value * value, _DENT_WIDTH**2 * squared_scale
    inverse = 1 / (squared_width + variance)
    overlap = math.sqrt(squared_width * inverse) * math.exp(-0.5 * square * inverse)
    tails = 1.25 * variance * (4 * square + 3 * variance) / (4 * squared_scale + square) ** 2
    return (1 + tails) * (1 - _DENT_DEPTH * overlap) / _UNDENTED_SHARE
