"""The parts of a scenario that can bear on a host's state."""

import math
from functools import cached_property

from fleetsim.errors import InputError
from fleetsim.models.phases import Phase, first_phases
from fleetsim.models.roster import WEEK_H, Roster
from fleetsim.scenario.draws import Draw, mean_of
from fleetsim.scenario.effects import always_crashes, course_of, random_faults
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.playbooks import part_of, playbook_for
from fleetsim.scenario.schema import Scenario

_MAX_STAGES = 1000


class Scope:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.sources = random_faults(scenario)
        """The faults that strike by themselves."""
        self.faults = list(dict.fromkeys(f for source in self.sources for f in self.course(source)))
        self.playbooks = {fault: playbook_for(scenario, fault) for fault in self.faults}
        self.treated = {
            f for f in self.faults if self.playbooks[f] and scenario.faults[f].detect_h is not None
        }
        """The faults that operators can see and have a playbook for."""
        self.steps = {step for fault in self.treated for step in self.playbooks[fault]}
        self.remedies = {name: r for name, r in scenario.repair.remedies.items() if name in self.steps}
        self.needs_technicians = any(remedy.technician for remedy in self.remedies.values())
        used = {part_of(scenario, remedy) for remedy in self.remedies}
        self.stocks = {
            name: part.stock
            for name, part in scenario.parts.items()
            if name in used and part.stock is not None and mean_of(part.lead_time_h)
        }
        """Of the parts that can run out."""

    def course(self, fault: str) -> list[str]:
        """The fault and those that it worsens to, up to a crash: a host that is out gets no worse."""
        course = course_of(self.scenario, fault)
        ends = [n for n, name in enumerate(course, 1) if always_crashes(self.scenario, name)]
        return course[: min(ends, default=None)]

    @cached_property
    def crew(self) -> int | None:
        """None if no host ever waits for a technician."""
        shifts = self.scenario.repair.shifts
        if not (shifts and self.needs_technicians):
            return None
        roster, time_h, sizes = Roster(shifts.values()), 0.0, set()
        while time_h < WEEK_H:
            on_duty, time_h = roster.at(time_h)
            sizes.add(on_duty)
        if min(sizes) >= self.scenario.fleet.hosts:
            return None
        if len(sizes) > 1:
            raise InputError(
                f"repair.shifts: has from {min(sizes)} to {max(sizes)} technicians on duty, and exact needs "
                f"the same number round the clock. Give it such a roster, or set repair.shifts=null."
            )
        return min(sizes)

    @property
    def is_shared(self) -> bool:
        """Whether one host can keep another waiting."""
        return bool(self.crew or self.stocks)

    @cached_property
    def regimes(self) -> list[str | None]:
        """One alone, if the rates are the same in all."""
        names: list[str | None] = [*self.scenario.regimes] or [None]
        rates = {tuple(self.rate_per_h(f, name, lemon=False) for f in self.sources) for name in names}
        return names if len(rates) > 1 else names[:1]

    @property
    def lemon_share(self) -> float:
        modes = [self.scenario.faults[fault] for fault in self.sources]
        differ = any(mode.rate_per_host_h and mode.lemon_factor != 1 for mode in modes)
        return self.scenario.fleet.lemon_share if differ else 0.0

    def rate_per_h(self, fault: str, regime: str | None, *, lemon: bool) -> float:
        """On a host that no job holds. Only a flat calendar gets this far."""
        mode = self.scenario.faults[fault]
        factors = [
            mode.idle_factor,
            mode.lemon_factor if lemon else 1.0,
            factor_for(self.scenario.regimes[regime].rate_factor, fault) if regime else 1.0,
            *(cycle[0] for _, cycle in mode.calendar),
        ]
        return mode.rate_per_host_h * math.prod(factors)


def duration(key: str, draw: Draw) -> list[tuple[float, Phase | None]]:
    """The ways in which it starts. Asked only when the chain gets there, so an unused one may be anything."""
    phases = first_phases(draw)
    if phases is None:
        raise InputError(
            f"{key}: exact needs a phase-type duration: 0, an exponential, a mixture, or a gamma with a "
            f"whole shape. Try '{key}={{dist: exponential, mean: {mean_of(draw):g}}}'."
        )
    if any(phase and phase.stages > _MAX_STAGES for _, phase in phases):
        raise InputError(
            f"{key}.shape: exact needs a state for each stage, and takes {_MAX_STAGES:,} at most."
        )
    return phases


def delay(key: str, draw: Draw) -> list[tuple[float, Phase]]:
    """A duration that races with others, so that it must take time."""
    phases = duration(key, draw)
    if not all(phase for _, phase in phases):
        raise InputError(f"{key}: can take no time, and exact does not break ties. Give it a mean above 0.")
    return [(chance, phase) for chance, phase in phases if phase]
