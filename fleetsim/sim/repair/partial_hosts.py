"""The edge between hosts with dead accelerators and the policy for them. Only knowledge crosses it."""

from collections.abc import Callable
from typing import NamedTuple, get_args

from simpy import Environment

from fleetsim.policies.partial import PartialChoice, PartialPolicy, PartialView
from fleetsim.policies.registry import consult
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.repair.tasks import Need

_NEEDS = {"now": Need.DRAIN, "when_idle": Need.IDLE}


class _Ruling(NamedTuple):
    accelerators_dead: int
    choice: str


class PartialHosts:
    def __init__(self, env: Environment, scenario: Scenario, policy: PartialPolicy) -> None:
        self._env, self._scenario, self._policy = env, scenario, policy
        self._rulings: dict[int, _Ruling] = {}
        self.on_due: list[Callable[[int], object]] = []

    def need_of(self, host: int) -> Need | None:
        """None while the repair is put off."""
        ruling = self._rulings.get(host)
        return _NEEDS.get(ruling.choice) if ruling else None

    def host_changed(self, host: Host) -> None:
        known = [fault for fault in host.known if fault.mode.loss.accelerators]
        if not known:
            self._rulings.pop(host.number, None)
            return
        accelerators = self._scenario.fleet.accelerators_per_host
        dead = min(accelerators, sum(fault.accelerators for fault in known))
        last = self._rulings.get(host.number)
        # A repair that has begun goes on until all work again.
        if last and (last.accelerators_dead == dead or (host.known_to_be_out and last.choice in _NEEDS)):
            return
        view = PartialView(
            time_h=self._env.now,
            host=host.number,
            accelerators=accelerators,
            accelerators_dead=dead,
            symptoms=tuple(fault.mode.symptom for fault in known),
        )
        choice = "now"
        if dead < accelerators:
            name = self._scenario.policy.partial.name
            choice = consult("policy.partial", name, self._policy, view, get_args(PartialChoice))
        self._rulings[host.number] = _Ruling(dead, choice)

    def visited(self, rack: int) -> None:
        for host in self._scenario.fleet.hosts_in_rack(rack) if self._rulings else ():
            if (ruling := self._rulings.get(host)) and ruling.choice == "next_visit":
                self._rulings[host] = ruling._replace(choice="now")
                for listener in self.on_due:
                    listener(host)
