"""Posterior probabilities, by sampling acyclic mixed graphs in proportion to their likelihood.

`method` is the way in. `preparation`, `scale` and `tails` ready the data, and `target` packs it. A
graph's `score` is its `prior`, less what `knowledge` charges, plus the `marginal` likelihood of
each district (`layout`, `start`, `gaussian`, `hidden`, `lanes`). The `sampler` runs each `chain` in
rounds, with `moves` that the `guide` aims, and keeps a `tally` of its `relatives`. `adequacy` asks
whether even the best graph fits.
"""

from ancestral.discovery.posterior.method import run

__all__ = ["run"]
