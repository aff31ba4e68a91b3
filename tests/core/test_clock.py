"""Compilation is charged to no time limit, wherever it happens."""

import time

import pytest
from numba import njit
from numba.core import event

import ancestral as an
from ancestral.core import clock
from ancestral.core.budget import Budget
from ancestral.discovery.posterior import sampler


@pytest.fixture
def compile_for_an_hour(monkeypatch):
    """Really compiles two nested functions, and moves the machine's clocks on meanwhile."""
    skipped = []
    for name in ("monotonic", "process_time"):
        real = getattr(time, name)
        monkeypatch.setattr(time, name, lambda real=real: real() + sum(skipped))
    monkeypatch.setattr(clock, "_paused", clock._paused)

    def compile_now(meanwhile=lambda: None):
        class Slow(event.Listener):
            def on_start(self, _):
                skipped.append(1800)
                meanwhile()

            def on_end(self, _):
                pass

        inner = njit(lambda: 1)
        with event.install_listener("numba:compile", Slow()):
            njit(lambda: inner())()

    return compile_now


def test_a_budget_is_not_spent_during_or_after_compilation(compile_for_an_hour):
    started, budget, seen = time.monotonic(), Budget(600), []
    compile_for_an_hour(lambda: seen.append(budget.is_spent))
    assert time.monotonic() - started >= 3600
    assert seen == [False, False] and not budget.is_spent


def test_the_clock_runs_again_afterwards(compile_for_an_hour):
    compile_for_an_hour()
    budget = Budget(0.001)
    time.sleep(0.05)
    assert budget.is_spent


@pytest.mark.parametrize(
    "options", [{"method": "aci"}, {"method": "fci"}, {"method": "pc", "bootstrap": 5}]
)
def test_a_test_that_compiles_on_first_use_leaves_time_for_the_rest(compile_for_an_hour, options):
    calls = []

    def compiling(x, y, given):
        if not calls:
            calls.append(compile_for_an_hour())
        return 0.5

    result = an.discover(an.simulate(5).data, test=compiling, time_limit=600, **options)
    assert calls and result.finished


def test_compiling_the_posterior_does_not_use_up_the_time_limit(compile_for_an_hour, monkeypatch):
    calls, advance = [], sampler.advance

    def slow_at_first(*arguments):
        if not calls:
            calls.append(compile_for_an_hour())
        return advance(*arguments)

    monkeypatch.setattr(sampler, "advance", slow_at_first)
    result = an.discover(an.simulate(4).data, method="posterior", time_limit=10)
    assert calls and result.finished
