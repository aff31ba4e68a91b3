"""Train the network of `an.direction` on simulated pairs, and write orientation/combined.json.

Run it after any change to the clues or to the simulators. It takes about five minutes on one core.
"""

import json
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ancestral.data.strays import wild_cells
from ancestral.orientation import combined
from benchmarks import simulated_pairs

FORWARD, BACKWARD, CONFOUNDED = range(3)
# After the mixed pairs come more of the two families whose asymmetry is faintest.
MIXED_END, SMOOTH_END, LINEAR_END = 24_000, 30_000, 32_000
MEMBERS, UNITS, EPOCHS, PENALTY = 2, 96, 40, 0.1


def example(number):
    """The clues of both directions of one simulated pair, and the true story."""
    rng = np.random.default_rng([0, number])
    rows = int(np.exp(rng.triangular(np.log(20), np.log(1000), np.log(combined.MOST_ROWS))))
    if number >= SMOOTH_END:
        story, simulate = FORWARD, simulated_pairs.linear_pair
    elif number >= MIXED_END:
        story, simulate = FORWARD, simulated_pairs.smooth_pair
    elif number % 7:
        story, simulate = FORWARD, simulated_pairs.causal_pair
    else:
        story, simulate = CONFOUNDED, simulated_pairs.confounded_pair
    while True:
        x, y = simulate(rng, rows)
        kept = ~(wild_cells(x) | wild_cells(y))
        x, y = x[kept], y[kept]
        if min(len(np.unique(x)), len(np.unique(y))) > 2:
            both = combined.split(x, y, number), combined.split(y, x, number)
            return *([*combined.mean_clues(parts, number).values()] for parts in both), story


def trained(forward, backward, stories):
    """Several small networks, joined into one that averages their outputs."""
    values = np.vstack([combined.inputs(forward, backward), combined.inputs(backward, forward)])
    labels = np.concatenate([stories, np.where(stories == FORWARD, BACKWARD, stories)])
    centre = np.median(values, axis=0)
    spread = np.quantile(np.abs(values - centre), 0.7, axis=0) + 1e-2
    scaled = combined.squashed(values, centre, spread).astype(np.float32)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        members = [
            MLPClassifier((UNITS,), alpha=PENALTY, max_iter=EPOCHS, random_state=seed).fit(
                scaled, labels
            )
            for seed in range(MEMBERS)
        ]
    return {
        "centre": centre,
        "spread": spread,
        "hidden": np.hstack([member.coefs_[0] for member in members]),
        "hidden_bias": np.hstack([member.intercepts_[0] for member in members]),
        "output": np.vstack([member.coefs_[1] for member in members]) / MEMBERS,
        "output_bias": np.mean([member.intercepts_[1] for member in members], axis=0),
    }


def save(weights):
    rounded = {name: np.round(np.float64(values), 4).tolist() for name, values in weights.items()}
    combined.NETWORK_FILE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")


def main():
    save(trained(*map(np.array, zip(*map(example, range(LINEAR_END)), strict=True))))


if __name__ == "__main__":
    main()
