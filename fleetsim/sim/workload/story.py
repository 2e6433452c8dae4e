"""What is put on record of one job: the events of its life, and the cascade that it is part of."""

from simpy import Environment

from fleetsim.sim.ledger import Ledger
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload_books import JobEvent, Shock


def name_of(plan: JobPlan, label: str | int) -> str:
    return f"{plan.name}#{label}" if plan.is_queued or plan.spec.count > 1 else plan.name


class Story:
    __slots__ = ("_env", "_ledger", "_plan", "name", "shock")

    def __init__(self, env: Environment, ledger: Ledger, plan: JobPlan, label: str | int) -> None:
        self._env, self._ledger, self._plan, self.name = env, ledger, plan, name_of(plan, label)
        self.shock: Shock | None = None
        """From when the job stops until it runs again."""

    def note(self, event: str, accelerators: int | None = None, by: str | None = None) -> None:
        if not self._ledger.measuring:
            return
        self._plan.account.counts[event] += 1
        if sink := self._ledger.job_events:
            cascade = (self.shock.cascade.number, self.shock.generation) if self.shock else ()
            sink(JobEvent(self._env.now, self.name, event, accelerators or self._plan.asked, by, *cascade))

    def struck(self, event: str) -> None:
        """By a fault or a repair."""
        self.shock = self._ledger.cascades.begin(by_arrival=False, measuring=self._ledger.measuring)
        self.note(event)

    def preempted(self, by: "Story") -> None:
        cascades = self._ledger.cascades
        by.shock = by.shock or cascades.begin(by_arrival=True, measuring=self._ledger.measuring)
        self.shock = cascades.spread(by.shock)
        self.note("preempted", by=by.name)

    def lose(self, accelerator_h: float) -> None:
        if self._ledger.measuring:
            self._ledger.cascades.lose(self.shock, accelerator_h)
