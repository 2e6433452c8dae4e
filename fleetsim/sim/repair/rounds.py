"""Work that goes round the whole fleet: scheduled screens, and campaigns."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count

from simpy import Environment

from fleetsim.scenario.changes import Campaign
from fleetsim.scenario.diagnosis import Screen
from fleetsim.sim.hosts.cures import Aim
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.screens import Screens
from fleetsim.sim.repair.tasks import Need, Process, Task
from fleetsim.sim.repair.tickets import Ticket
from fleetsim.sim.repair.workflow import RepairWorkflow
from fleetsim.sim.repair.workshop import Workshop
from fleetsim.sim.states import State
from fleetsim.sim.streams import Streams


def screen_in_turn(
    env: Environment,
    name: str,
    spec: Screen,
    hosts: int,
    streams: Streams,
    screens: Screens,
    workflow: RepairWorkflow,
) -> Process:
    """The first group's turn comes at time 0. A screen that is still due is not owed twice."""

    def screen(ticket: Ticket) -> Process:
        yield from screens.run(name, ticket.host, State.SCREENING)
        del ticket.screens[name]

    assert spec.every_h
    groups, need = math.ceil(hosts / spec.hosts_at_once), Need.IDLE if spec.idle_only else Need.DRAIN
    for turn in count(math.ceil(env.now / spec.every_h * groups)):
        yield env.timeout(max(0.0, turn * spec.every_h / groups - env.now))
        first, key = turn % groups * spec.hosts_at_once, streams.key("screening", name, turn)
        for number in range(first, min(first + spec.hosts_at_once, hosts)):
            ticket = workflow.look_at(number)
            ticket.screens.setdefault(name, Task(need, key, partial(screen, ticket)))


class Rollout:
    """Of one campaign."""

    def __init__(
        self,
        env: Environment,
        name: str,
        spec: Campaign,
        count: int,
        streams: Streams,
        hosts: Hosts,
        workshop: Workshop,
        workflow: RepairWorkflow,
        on_reached: Callable[[str, int], None],
    ) -> None:
        self._name, self._remedy, self._streams, self._on_reached = name, spec.remedy, streams, on_reached
        self._hosts, self._workshop, self._workflow = hosts, workshop, workflow
        self._ahead, self._passed_over = deque(range(count)), set[int]()
        self._free = spec.hosts_at_once
        self.left = count
        env.timeout(spec.at_h - env.now).callbacks.append(lambda _: self._go_on())

    def host_changed(self, host: Host) -> None:
        if host.number in self._passed_over and not host.known_to_be_out:
            self._passed_over.remove(host.number)
            self._ahead.append(host.number)
            self._go_on()

    def _go_on(self) -> None:
        while self._free and self._ahead:
            number = self._ahead.popleft()
            if self._hosts.known_to_be_out(number):
                self._passed_over.add(number)
                continue
            self._free -= 1
            ticket, key = self._workflow.look_at(number), self._streams.key("campaign", self._name, number)
            ticket.campaigns[self._name] = Task(Need.DRAIN, key, partial(self._apply, ticket, key))

    def _apply(self, ticket: Ticket, key: int) -> Process:
        yield from self._workshop.apply(self._remedy, Aim(ticket.host, None, None, key, 0), State.FIRMWARE)
        del ticket.campaigns[self._name]
        self._on_reached(self._name, ticket.host)
        self._free += 1
        self.left -= 1
        self._go_on()
