"""What a remedy or a new host really does to a host's faults."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fleetsim.scenario.playbooks import part_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.course import FaultCourse
from fleetsim.sim.hosts.faults import BLAMED, DORMANT, Fault
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.places import Lineage, Place, lineage_of, place_near
from fleetsim.sim.hosts.service import ServiceClock
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.streams import derive, label, uniform

_FRU, _RELAPSE = label("fru"), label("relapse")


@dataclass(slots=True)
class Aim:
    """What operators meant a remedy for."""

    host: int
    symptom: str | None
    fault: Fault | None
    key: int
    attempt: int


@dataclass(frozen=True, slots=True)
class _Cure:
    part: str | None
    fru: Lineage
    luck_label: int
    hold_label: int


class Cures:
    def __init__(
        self, scenario: Scenario, hosts: Hosts, course: FaultCourse, service: ServiceClock, ledger: Ledger
    ) -> None:
        self._hosts, self._course, self._service, self._books = hosts, course, service, ledger.repair
        self._cures = {
            name: _Cure(
                part_of(scenario, name),
                lineage_of(scenario.bom, spec.fru),
                label("luck", name),
                label("hold", name),
            )
            for name, spec in scenario.repair.remedies.items()
        }
        self.on_renewed: list[Callable[[int, Place], None]] = []
        """They hear of each unit that is new, and of a new host as the empty place."""

    def apply(self, remedy: str, aim: Aim) -> None:
        cure, host = self._cures[remedy], self._hosts.get(aim.host)
        faults = host.faults + host.dormant if host else []
        swapped = _fru_to_swap(cure.fru, faults, aim) if cure.fru else ()
        if swapped:
            faults = _reached_by_swap(cure.fru, swapped, faults)
        if cure.part:
            self._books.count("parts_used", cure.part)
            if not _needed_part(remedy, cure.fru if swapped else (), faults):
                self._books.count("good_parts_swapped", cure.part)
        fixed = []
        for fault in faults:
            chance = fault.mode.fixed_by.get(remedy, 0.0)
            key = aim.key if fault is aim.fault else aim.key ^ fault.key
            if chance == 1 or uniform(key, cure.luck_label, aim.attempt) < chance:
                self._course.end(fault, remedy, used_part=cure.part is not None)
                if fault.mode.relapse_h:
                    fixed.append((fault, derive(key, cure.hold_label, aim.attempt)))
        if fixed:
            self._draw_relapses(remedy, aim.host, fixed)
        if aim.fault and aim.fault.standing is BLAMED:
            self.dismiss(aim.fault, remedy)
        if swapped:
            self._renewed(aim.host, swapped)

    def dismiss(self, blamed: Fault, cause: str) -> None:
        if blamed.present:
            self._course.end(blamed, cause)

    def replace_host(self, number: int) -> None:
        if host := self._hosts.get(number):
            for fault in host.faults + host.dormant + host.blamed:
                if not fault.mode.of_fabric:
                    self._course.end(fault, "retired")
        self._renewed(number, ())

    def _renewed(self, number: int, place: Place) -> None:
        for listener in self.on_renewed:
            listener(number, place)

    def _draw_relapses(self, remedy: str, number: int, fixed: list[tuple[Fault, int]]) -> None:
        host = self._hosts.get(number)
        drawn = {(fault.mode, fault.place) for fault in host.dormant} if host else set()
        for fault, key in fixed:
            mode = fault.mode
            if (mode, fault.place) not in drawn and uniform(key, _RELAPSE) < mode.spec.relapses.get(
                remedy, 0.0
            ):
                assert mode.relapse_h
                dormant = Fault(mode, number, key, fault.place, DORMANT)
                self._hosts.add(dormant)
                self._service.after(number, mode.relapse_h(key, 1), partial(self._wake, dormant))
            drawn.add((mode, fault.place))

    def _wake(self, dormant: Fault) -> None:
        if dormant.present:
            self._course.begin(Fault(dormant.mode, dormant.host, dormant.key, dormant.place))
            self._course.end(dormant, dormant.mode.name)


def _fru_of(fault: Fault, fru: Lineage) -> Place:
    """The FRU of this kind that holds the fault; empty if none does."""
    return fault.place[: len(fru)] if fault.mode.lineage[: len(fru)] == fru else ()


def _fru_to_swap(fru: Lineage, faults: list[Fault], aim: Aim) -> Place:
    """Where the symptom points; failing that, as near to it as such a FRU lies."""
    behind = [aim.fault] if aim.fault else [fault for fault in faults if fault.mode.symptom == aim.symptom]
    behind.sort(key=lambda fault: not _fru_of(fault, fru))
    return place_near(fru, uniform(aim.key, _FRU, aim.attempt), behind[0].place if behind else ())


def _needed_part(remedy: str, fru: Lineage, faults: list[Fault]) -> bool:
    return any(_fru_of(fault, fru) if fru else fault.mode.fixed_by.get(remedy) for fault in faults)


def _reached_by_swap(fru: Lineage, swapped: Place, faults: list[Fault]) -> list[Fault]:
    """All but those in other FRUs of this kind."""
    return [fault for fault in faults if _fru_of(fault, fru) in ((), swapped)]
