"""What each host of a torus was doing at the midnight when most were out of use."""

from collections.abc import Callable
from typing import Any

from fleetsim.scenario.geometry import pod_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger

MOST_HOSTS = 8192


class PodMap:
    def __init__(
        self,
        scenario: Scenario,
        hosts: Hosts,
        capacity: Capacity,
        ledger: Ledger,
        name_of: Callable[[int], str],
    ) -> None:
        self._scenario, self._hosts, self._capacity, self._ledger = scenario, hosts, capacity, ledger
        self._name_of, self._most_unusable = name_of, -1
        self.drawing: dict[str, Any] | None = None

    def close_day(self) -> None:
        scenario, ledger, capacity = self._scenario, self._ledger, self._capacity
        if scenario.network.kind != "torus" or scenario.fleet.hosts > MOST_HOSTS or not ledger.measuring:
            return
        if ledger.accelerators_unusable > self._most_unusable:
            self._most_unusable, pod, numbers = (
                ledger.accelerators_unusable,
                pod_of(scenario),
                range(scenario.fleet.hosts),
            )
            holders = [next(iter(capacity.holders_of(host)), None) for host in numbers]
            self.drawing = {
                "time_h": ledger.today.start_h + ledger.today.hours,
                "cubes": list(pod.cubes),
                "cube_hosts": list(pod.cube_hosts),
                "jobs": [None if holder is None else self._name_of(holder) for holder in holders],
                "states": {str(n): host.state.value for n in numbers if (host := self._hosts.get(n))},
                "stranded": capacity.survey.stranded(),
            }
