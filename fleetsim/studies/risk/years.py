"""Simulate chosen years, and keep what each lost and cost."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.results.tally import Tally
from fleetsim.scenario.members import as_one
from fleetsim.scenario.repair import YEAR_H
from fleetsim.sim.figures import Figures
from fleetsim.sim.replicate import CLUSTER, AnySetup, run_replicate
from fleetsim.studies.risk.severity import Numbers
from fleetsim.studies.risk.sifting import clusters_of
from fleetsim.studies.workers import in_order


class Years:
    def __init__(self, setup: AnySetup, on_year: Callable[[], None] = lambda: None) -> None:
        self._setup, self._on_year = setup, on_year
        clusters, whole = clusters_of(setup), as_one(setup.scenario)
        self.installed_h = YEAR_H * whole.fleet.accelerators
        self.has_work = bool(whole.jobs or whole.services or whole.queue.has_jobs)
        self.owning_usd: dict[int, float] = {}
        self.spent_usd: dict[int, float] = {}
        """The costs that follow a year's luck. `owning_usd` has the rest."""
        self.tallies = {name: Tally() for name in clusters}

    def simulate(self, replicates: Numbers) -> Floats:
        """Their losses, in accelerator-hours."""
        numbers, losses = replicates.tolist(), []
        outcomes = in_order(partial(run_replicate, self._setup), numbers, self._setup.scenario.run.workers)
        for number, outcome in zip(numbers, outcomes, strict=True):
            losses.append(self._loss_h(outcome.figures))
            self.spent_usd[number] = sum(
                outcome.figures["cost_usd", heading] for heading in ("parts", "moves")
            )
            self.owning_usd[number] = outcome.figures["metrics", "cost_usd"] - self.spent_usd[number]
            for name, own in (outcome.clusters or {CLUSTER: outcome}).items():
                self.tallies[name].add(own.figures, own.daily)
            self._on_year()
        return np.array(losses, dtype=np.float64)

    def _loss_h(self, figures: Figures) -> float:
        if self.has_work:
            return round(figures["metrics", "lost_hours"], 6)
        return round(figures["time_budget", "unavailable"] * self.installed_h, 6)
