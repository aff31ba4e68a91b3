"""Running chains in rounds until they agree.

Rounds have lengths that are fixed beforehand and each chain has its own random numbers, so a
finished run does not depend on the number of threads.
"""

import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from ancestral.core.budget import Budget
from ancestral.core.errors import InputError
from ancestral.discovery.posterior.chain import advance
from ancestral.discovery.posterior.guide import Guide, first_parents
from ancestral.discovery.posterior.records import CHAIN, CHAINS, FREE, Target, blank, new_fit
from ancestral.discovery.posterior.tally import Tally

TOLERANCE = 0.04
"""The chains agree when no probability has a larger standard error."""

_STARTING_ROWS = 30  # Annealing starts with the data weighing as much as this many rows.
_ANNEALING_SWEEPS = 20
_FIRST_SWEEPS, _GROWTH, _MOST_SWEEPS = 12, 1.4, 1_000_000
_FEWEST_ROUNDS = 3
_MOST_SEARCHES = 200
_STRANDED_BY = 10.0  # Nats, and half a nat more for each variable.


class Sampler:
    def __init__(self, target: Target, seed: int, budget: Budget) -> None:
        rng = np.random.default_rng(seed)
        self._target = target
        self._guide = Guide(target, rng)
        self._chains = blank(CHAIN, CHAINS)
        self._chains.random = rng.integers(2**64, size=CHAINS, dtype=np.uint64)
        self._chains.number, self._chains.interventions = np.arange(CHAINS), FREE
        if target.design[0].experiments:
            starts = np.array([first_parents(target, rng) for _ in range(CHAINS)])
            self._chains.parents[:, : starts.shape[1]] = starts
        self._chains.broken = 1  # Until the first step has looked.
        self._fits = [new_fit() for _ in range(min(budget.jobs, CHAINS))]
        self._stop = threading.Event()
        self._budget = budget
        # No sweeps: this compiles in the main thread, where Ctrl-C can stop it.
        advance(blank(CHAIN)[0], self._guide.record, target, self._fits[0])

    def run(self, tolerance: float = TOLERANCE) -> tuple[Tally, bool]:
        """The tally of the later rounds, and whether the chains came to agree."""
        with ThreadPoolExecutor(len(self._fits)) as self._pool:
            seen = self._warm_up()
            tally = seen.as_warm_up(_ANNEALING_SWEEPS + _FIRST_SWEEPS)
            tallies: list[Tally] = []
            sweeps = _FIRST_SWEEPS
            while not self._stop.is_set():
                self._guide.learn(self._chains, seen)
                if (is_stranded := self._stranded()).any():
                    self._restart(is_stranded)
                    tallies.clear()
                tallies.append(self._round(sweeps))
                if not tallies[0].sweeps.all():
                    break
                kept = tallies[(len(tallies) - 1) // 3 :]
                seen = tally = sum(kept[1:], kept[0])
                readiness = min(
                    (tolerance / tally.errors.max()) ** 2, len(tallies) / _FEWEST_ROUNDS
                )
                self._budget.progress("Sampling graphs", min(int(100 * readiness), 100), 100)
                if readiness >= 1 and not self._stop.is_set():
                    return tally, True
                sweeps = min(int(sweeps * _GROWTH), _MOST_SWEEPS)
        return tally, False

    @property
    def best_log_likelihood(self) -> float:
        """Of the graphs that the chains hold now."""
        return float(self._chains.log_likelihood.max())

    def _warm_up(self) -> Tally:
        design = self._target.design[0]
        first_power = min(_STARTING_ROWS / design.rows[design.experiments], 1.0)
        if np.isinf(self._target.claims["weight"]).any():
            self._satisfy_knowledge(first_power)
        return self._round(_ANNEALING_SWEEPS, first_power)

    def _satisfy_knowledge(self, first_power: float) -> None:
        """Search until some chains obey the certain statements, and restart the rest from those."""
        for _ in range(_MOST_SEARCHES):
            self._round(_ANNEALING_SWEEPS, first_power)
            if self._stop.is_set():
                return
            is_lost = self._chains.broken > 0
            if not is_lost.all():
                self._restart(is_lost)
                return
        raise InputError(
            "No graph was found that obeys all the certain statements. Check those on direct edges "
            "and independence against the rest, or give weights to those that you doubt."
        )

    def _stranded(self) -> np.ndarray:
        """The chains that stayed far below a level that most of the others reached.

        If most did not reach one level, none is stranded: copying the best would fake agreement.
        """
        chains, margin = self._chains, _STRANDED_BY + self._target.design[0].variables / 2
        typical = np.median(chains.log_prior + chains.log_likelihood)
        is_shared = np.quantile(chains.best, 0.4) > chains.best.max() - margin
        return is_shared & (chains.best < typical - margin)

    def _restart(self, is_lost: np.ndarray) -> None:
        others = np.resize(np.flatnonzero(~is_lost), is_lost.sum())
        for field in ("parents", "sources", "interventions", "kept_districts"):
            self._chains[field][is_lost] = self._chains[field][others]

    def _round(self, sweeps: int, first_power: float = 1.0) -> Tally:
        chains, guide = self._chains, self._guide.record
        chains.step, chains.counts, chains.state_counts = 0, 0, 0
        chains.best = -np.inf
        guide.sweeps, guide.first_power = sweeps, first_power
        waiting, workers = deque(chains), []
        try:
            for fit in self._fits:
                workers.append(self._pool.submit(self._work, fit, waiting))
            for worker in workers:
                worker.result()
        except KeyboardInterrupt:
            self._stop.set()
            wait(workers)
        return Tally.of(chains, self._target.design[0].variables)

    def _work(self, fit: np.record, waiting: deque[np.record]) -> None:
        """Chains take turns, so that all have got about as far when time runs out."""
        while not self._stop.is_set():
            try:
                chain = waiting.popleft()
            except IndexError:
                return
            if self._budget.is_spent:
                self._stop.set()
            elif not advance(chain, self._guide.record, self._target, fit):
                waiting.append(chain)
