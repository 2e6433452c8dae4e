"""Playbooks, remedies and parts."""

import simpy

from tests.twin.clock import HOUR
from tests.twin.crew import Crew
from tests.twin.draws import draw, mean


class Workshop:
    def __init__(self, fleet):
        self.fleet = fleet
        self.crew = Crew(fleet)
        self.remedies = fleet.scenario.repair.remedies
        self.shelves = {
            name: simpy.Container(fleet.env, init=part.stock)
            for name, part in fleet.scenario.parts.items()
            if part.stock is not None
        }

    def playbook(self, symptom):
        scenario = self.fleet.scenario
        if symptom in scenario.repair.playbooks:
            return list(scenario.repair.playbooks[symptom])
        modes = [mode for name, mode in scenario.faults.items() if (mode.symptom or name) == symptom]
        helpful = [name for name in self.remedies if any(mode.fixed_by.get(name) for mode in modes)]
        return sorted(helpful, key=lambda name: mean(self.remedies[name].time_h))

    def admit(self):
        """Takes out each host that is due: with a known crash at once, else when no job holds it."""
        for host in self.fleet.hosts:
            if not host.faults or host.repair_state or host.state == "down.undetected":
                continue
            if _treatable(host) and (host.crashed or host.job is None):
                host.repair_state = "repair.automated"  # until the first remedy begins, in this instant
                self.fleet.env.process(self._repair(host))

    def _repair(self, host):
        while faults := _treatable(host):
            target = max(faults, key=lambda fault: fault.fatal)  # a crash first, then the oldest
            name = target.playbook[min(target.tries, len(target.playbook) - 1)]
            target.tries += 1
            yield from self._apply(host, self.remedies[name])
            for fault in list(host.faults):
                if self.fleet.rng.random() < fault.fixed_by.get(name, 0):
                    host.remove(fault)
        host.repair_state = None
        self.fleet.changed()

    def _apply(self, host, remedy):
        env = self.fleet.env
        seconds = draw(self.fleet.rng, remedy.time_h) * HOUR
        if remedy.part in self.shelves:
            host.repair_state = "fru_swap.awaiting_part"
            self.fleet.changed()
            env.process(self._order(remedy.part))
            yield self.shelves[remedy.part].get(1)
        if remedy.technician and remedy.part:
            yield from self.crew.work(host, seconds, "fru_swap.awaiting_technician", "fru_swap.swapping")
        elif remedy.technician:
            yield from self.crew.work(host, seconds, "repair.awaiting_technician", "repair.hands_on")
        else:
            host.repair_state = "fru_swap.swapping" if remedy.part else "repair.automated"
            self.fleet.changed()
            yield env.timeout(seconds)

    def _order(self, part):
        lead_time_h = draw(self.fleet.rng, self.fleet.scenario.parts[part].lead_time_h)
        yield self.fleet.env.timeout(lead_time_h * HOUR)
        yield self.shelves[part].put(1)


def _treatable(host):
    return [fault for fault in host.known_faults if fault.playbook]
