"""How faults come to a host, run their course and go, as docs/model/faults.md has it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from fleetsim.models.exploration import Weighted
from fleetsim.models.markov import TooLargeError
from fleetsim.models.phases import Phase
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import always_crashes
from fleetsim.scenario.playbooks import chances_along, fix_chances
from fleetsim.studies.exact.host import Fault, Host
from fleetsim.studies.exact.scope import Scope, delay, duration

_MAX_FAULTS_A_HOST = 64

_NO_CLOCK: Sequence[tuple[float, Phase | None]] = [(1.0, None)]
_name_of = lru_cache(4096)(repr)


class Faults:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._scenario, self._modes = scope, scope.scenario, scope.scenario.faults
        fleet = scope.scenario.fleet
        self._most = {"accelerator_down": fleet.accelerators_per_host}
        if scope.scenario.network.kind == "switched":  # On a torus, only a job's slice can be cut.
            self._most["nic_down"] = fleet.nics_per_host
        self._repairable = {mode for mode in scope.faults if any(chances_along(self._scenario, mode))}
        self._alike = {
            mode
            for mode in scope.faults
            if self._modes[mode].effect not in self._most
            and set(fix_chances(self._scenario, mode).values()) <= {0, 1}
        }
        """Several of one of these do what one does, and any remedy fixes all or none."""

    def stops_host(self, fault: Fault) -> bool:
        effect = self._modes[fault.mode].effect
        return fault.last or effect in ("crash", "corrupt" if fault.known else "accelerator_down")

    def can_end_service(self, mode: str) -> bool:
        spec = self._modes[mode]
        shows_corruption = spec.effect == "corrupt" and spec.detect_h is not None
        return spec.effect in ("crash", *self._most) or shows_corruption or mode in self._scope.treated

    def count(self, host: Host, effect: str) -> int:
        return sum(self._modes[fault.mode].effect == effect for fault in host.faults)

    def strikes(self, host: Host, regime: str | None, sources: Iterable[str]) -> Iterator[tuple[float, Host]]:
        """The moves of a serving host that each count as a fault."""
        for mode in sources:
            if rate := self._scope.rate_per_h(mode, regime, lemon=host.lemon):
                yield from self._strike(rate, host, mode)
            if (life := self._modes[mode].life_days) and all(f.worn_out != mode for f in host.faults):
                yield from self._strike(1 / (24 * mean_of(life)), host, mode, worn_out=mode)
        for n, fault in enumerate(host.faults):
            if fault.worsen and not fault.worsen.onward and (worse := self._modes[fault.mode].worsens_to):
                yield from self._strike(fault.worsen.rate_per_h, self._swap(host, n), worse, fault.worn_out)
        for n, (mode, phase) in enumerate(host.relapses):
            if not phase.onward:
                others = host.relapses[:n] + host.relapses[n + 1 :]
                yield from self._strike(phase.rate_per_h, host._replace(relapses=others), mode)

    def ticks_in_service(self, host: Host) -> Iterator[tuple[float, Host]]:
        """The stages of worsening and relapse, but for the last."""
        for n, fault in enumerate(host.faults):
            if fault.worsen and fault.worsen.onward:
                yield fault.worsen.rate_per_h, self._swap(host, n, fault._replace(worsen=fault.worsen.onward))
        for mode, phase in host.relapses:
            if phase.onward:
                relapses = dict(host.relapses) | {mode: phase.onward}
                yield phase.rate_per_h, host._replace(relapses=tuple(relapses.items()))

    def ticks(self, host: Host) -> Iterator[tuple[float, Host]]:
        """Detection and clearing, which go on in any state."""
        for n, fault in enumerate(host.faults):
            if detect := fault.detect:
                later = fault._replace(detect=detect.onward, known=not detect.onward)
                later = later._replace(
                    clear=later.clear if self._may_clear(later) else None,
                    worsen=later.worsen if self._may_worsen(later) else None,
                )
                yield detect.rate_per_h, self._swap(host, n, later)
            if clear := fault.clear:
                left = [fault._replace(clear=clear.onward)] if clear.onward else []
                yield clear.rate_per_h, self._swap(host, n, *left)

    def tidied(self, host: Host) -> Host:
        """In one form for all lists of faults that have the same future."""
        by_age: list[Fault] = []
        others: list[Fault] = []
        for fault in host.faults:
            if fault.last and self.count(host, effect := self._modes[fault.mode].effect) < self._most[effect]:
                fault = fault._replace(last=False)
            if fault.mode in self._scope.treated:
                by_age.append(fault)
            elif not (self._one_is_as_many(fault) and fault in others):
                others.append(fault)
        return host._replace(faults=(*by_age, *sorted(others, key=_name_of)))

    def _one_is_as_many(self, fault: Fault) -> bool:
        return fault.mode in self._alike and not (fault.detect or fault.clear or fault.worsen)

    def _swap(self, host: Host, n: int, *new: Fault) -> Host:
        return self.tidied(host._replace(faults=(*host.faults[:n], *new, *host.faults[n + 1 :])))

    def _strike(self, rate: float, host: Host, mode: str, worn_out: str | None = None) -> Weighted[Host]:
        if len(host.faults) >= _MAX_FAULTS_A_HOST:
            raise TooLargeError
        spec, key = self._modes[mode], f"faults.{mode}"
        last = self.count(host, spec.effect) + 1 == self._most.get(spec.effect)
        ways = [(rate, Fault(mode, last=last, worn_out=worn_out))]
        if spec.detect_h is not None and self.can_end_service(mode):
            phases = duration(f"{key}.detect_h", spec.detect_h)
            ways = [(w * p, f._replace(detect=at, known=not at)) for w, f in ways for p, at in phases]
        outcomes = []
        for weight, fault in ways:
            clears = worsens = _NO_CLOCK
            if spec.clears_h is not None and self._may_clear(fault):
                clears = delay(f"{key}.clears_h", spec.clears_h)
            if spec.worsens_h is not None and self._may_worsen(fault):
                worsens = delay(f"{key}.worsens_h", spec.worsens_h)
            outcomes += [
                (weight * p * q, self._swap(host, len(host.faults), fault._replace(clear=c, worsen=w)))
                for p, c in clears
                for q, w in worsens
            ]
        return outcomes

    def _may_clear(self, fault: Fault) -> bool:
        """A known fault that its playbook can fix is in repair from that instant, and stays until fixed."""
        return not (fault.known and fault.mode in self._repairable)

    def _may_worsen(self, fault: Fault) -> bool:
        """Whether the host can still serve with it."""
        ends_service = self._scope.playbooks[fault.mode] or self._modes[fault.mode].effect == "corrupt"
        return not (always_crashes(self._scenario, fault.mode) or (fault.known and ends_service))
