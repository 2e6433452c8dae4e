"""What operators do to a host that no job holds, as docs/model/repair.md has it."""

from collections import defaultdict

from fleetsim.models.exploration import Weighted
from fleetsim.models.markov import TooLargeError
from fleetsim.scenario.playbooks import chances_along, fix_chances
from fleetsim.sim.states import State
from fleetsim.studies.exact.faults import Faults
from fleetsim.studies.exact.host import Fault, Host, Need
from fleetsim.studies.exact.scope import Scope, delay, duration

_MOST_OUTCOMES = 2_000
_WORST_FIRST = {
    "accelerator_down": State.PARTIAL,
    "corrupt": State.CORRUPTING,
    "straggle": State.STRAGGLING,
    "nic_down": State.DEGRADED_NIC,
}


class Repairs:
    def __init__(self, scope: Scope, faults: Faults) -> None:
        self._scope, self._scenario, self._faults = scope, scope.scenario, faults
        self._by_ladder: dict[object, Host] = {}

    def serves(self, host: Host) -> bool:
        return not (host.remedy or self._next_fault(host) or any(map(self._faults.stops_host, host.faults)))

    def state(self, host: Host) -> State:
        if host.remedy:
            remedy = self._scope.remedies[host.remedy]
            if "part" in host.needs:
                return State.AWAITING_PART
            if host.needs:
                return State.AWAITING_SWAP if remedy.part else State.AWAITING_TECHNICIAN
            return State.SWAPPING if remedy.part else State.HANDS_ON if remedy.technician else State.AUTOMATED
        if crashes := [fault for fault in host.faults if self._faults.stops_host(fault)]:
            return State.LOGGED if any(fault.known for fault in crashes) else State.UNDETECTED
        present = (state for effect, state in _WORST_FIRST.items() if self._faults.count(host, effect))
        return next(present, State.HEALTHY)

    def at_once(self, host: Host) -> Weighted[Host]:
        """What follows in no time: the end of a remedy, or the start of one."""
        if host.remedy:
            return [] if host.needs or host.work else self._finish(host, host.remedy)
        fault = self._next_fault(host)
        return self._begin(host, fault) if fault else []

    def given(self, host: Host) -> Weighted[Host]:
        """Once it has the first thing that it needs."""
        return self._start(host._replace(needs=host.needs[1:]))

    def _next_fault(self, host: Host) -> Fault | None:
        """The one in hand, else a crash, else the oldest."""
        known = [fault for fault in host.faults if fault.known and self._scope.playbooks[fault.mode]]
        return max(known, key=lambda fault: (fault.tries, self._faults.stops_host(fault)), default=None)

    def _begin(self, host: Host, fault: Fault) -> Weighted[Host]:
        playbook, n = self._scope.playbooks[fault.mode], host.faults.index(fault)
        step = min(fault.tries, len(playbook) - 1)
        remedy = self._scope.remedies[playbook[step]]
        scarce: dict[Need, bool] = {
            "part": remedy.part in self._scope.stocks,
            "technician": remedy.technician and self._scope.crew is not None,
        }
        host = host._replace(
            faults=(*host.faults[:n], fault._replace(tries=step + 1), *host.faults[n + 1 :]),
            remedy=playbook[step],
            needs=tuple(need for need, waits in scarce.items() if waits),
        )
        return self._start(self._lumped(host, step))

    def _lumped(self, host: Host, step: int) -> Host:
        """Lone faults that face the same remedies with the same chances share one state, and one queue."""
        fault, *others = host.faults
        if others or fault.clear or any(self._scenario.faults[fault.mode].relapses.values()):
            return host
        chances = chances_along(self._scenario, fault.mode)[step:]
        ladder = tuple(zip(self._scope.playbooks[fault.mode][step:], chances, strict=True))
        needed = chances.index(1) + 1 if 1 in chances else None
        return self._by_ladder.setdefault((ladder[:needed], host.lemon, host.relapses), host)

    def _start(self, host: Host) -> Weighted[Host]:
        if host.needs:
            return [(1.0, host)]
        assert host.remedy
        phases = duration(f"repair.remedies.{host.remedy}.time_h", self._scope.remedies[host.remedy].time_h)
        return [(chance, host._replace(work=phase)) for chance, phase in phases]

    def _finish(self, host: Host, remedy: str) -> Weighted[Host]:
        """Each fault and each pending relapse has its own luck."""
        ways: dict[tuple[Host, frozenset[str]], float] = {(Host(host.lemon), frozenset()): 1.0}
        for mode, faults, relapses in (
            *((fault.mode, (fault,), ()) for fault in host.faults),
            *((relapse[0], (), (relapse,)) for relapse in host.relapses),
        ):
            if len(ways) > _MOST_OUTCOMES:
                raise TooLargeError
            before, ways = ways, defaultdict(float)
            chance = fix_chances(self._scenario, mode).get(remedy, 0.0)
            for (left, fixed), weight in before.items():
                if chance < 1:
                    stays = Host(host.lemon, left.faults + faults, left.relapses + relapses)
                    ways[stays, fixed] += weight * (1 - chance)
                if chance > 0:
                    ways[left, fixed | {mode}] += weight * chance
        return [
            way
            for (left, fixed), weight in ways.items()
            for way in self._relapse(weight, self._faults.tidied(left), remedy, fixed)
        ]

    def _relapse(self, weight: float, host: Host, remedy: str, fixed: frozenset[str]) -> Weighted[Host]:
        """The fix of each of these faults may not hold, unless a relapse of it is pending already."""
        ways = [(weight, host.relapses)]
        for mode in sorted(fixed - dict(host.relapses).keys()):
            spec = self._scenario.faults[mode]
            if chance := spec.relapses.get(remedy):
                phases = delay(f"faults.{mode}.relapse_h", spec.relapse_h or 0.0)
                fails = [(w * chance * p, (*pending, (mode, at))) for w, pending in ways for p, at in phases]
                ways = fails + [(w * (1 - chance), pending) for w, pending in ways if chance < 1]
        return [(w, host._replace(relapses=tuple(sorted(pending)))) for w, pending in ways]
