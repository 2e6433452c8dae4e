"""What a fault does to its host, given the bill of materials."""

from typing import NamedTuple

from fleetsim.scenario.schema import Scenario


class Loss(NamedTuple):
    """What a host lacks while it has one fault."""

    whole_host: bool = False
    accelerators: int = 0
    nics: int = 0
    depth: int = 0
    """How far down the fault's lineage the unit lies that is dead. 0 if none is."""


def loss_of(scenario: Scenario, fault: str) -> Loss:
    mode = scenario.faults[fault]
    lineage = list(scenario.bom.lineage(mode.unit).values())
    match mode.effect:
        case "nic_down":
            return Loss(nics=1)
        case "accelerator_down":
            return Loss(accelerators=1)
        case "crash":
            for depth in range(len(lineage), 0, -1):
                if loses := lineage[depth - 1].loses:
                    return Loss(accelerators=loses.accelerators, nics=loses.nics, depth=depth)
            return Loss(whole_host=True)
        case _:
            return Loss()


def always_crashes(scenario: Scenario, fault: str) -> bool:
    """Whether one such fault takes a healthy host out of service until it ends."""
    loss, fleet = loss_of(scenario, fault), scenario.fleet
    cut_off = scenario.network.kind == "switched" and loss.nics >= fleet.nics_per_host
    return loss.whole_host or cut_off or loss.accelerators >= fleet.accelerators_per_host


def stops_jobs(scenario: Scenario, fault: str) -> bool:
    return always_crashes(scenario, fault) or loss_of(scenario, fault).accelerators > 0


def course_of(scenario: Scenario, fault: str) -> list[str]:
    """The fault, and each that it worsens to in turn. A circle is followed once round."""
    course = [fault]
    while (worse := scenario.faults[course[-1]].worsens_to) and worse not in course:
        course.append(worse)
    return course


def random_faults(scenario: Scenario) -> list[str]:
    return [name for name, mode in scenario.faults.items() if mode.rate_per_host_h or mode.life_days]
