"""Fault modes made ready to run, and the faults that hosts carry."""

from dataclasses import dataclass

from fleetsim.models.sampling import Sampler, sampler
from fleetsim.scenario.faults import Effect
from fleetsim.scenario.playbooks import chances_along, playbook_for, symptom_of
from fleetsim.scenario.schema import Scenario


@dataclass(frozen=True, slots=True, eq=False)
class Mode:
    name: str
    symptom: str
    effect: Effect
    rate_per_host_h: float
    slowdown: Sampler
    detect_h: Sampler | None
    clears_h: Sampler | None
    fixed_by: dict[str, float]
    playbook: tuple[str, ...]
    repairable: bool
    """Some remedy of the playbook can fix it."""


@dataclass(slots=True, eq=False)
class Fault:
    """`known` is knowledge. All else is the truth, which policies see only of known faults."""

    mode: Mode
    host: int
    key: int
    slowdown: float = 1.0
    fatal: bool = False
    """It has crashed the host: by its nature, or as one lost link too many."""
    known: bool = False
    present: bool = True


def modes_of(scenario: Scenario) -> dict[str, Mode]:
    return {
        name: Mode(
            name=name,
            symptom=symptom_of(scenario, name),
            effect=spec.effect,
            rate_per_host_h=spec.rate_per_host_h,
            slowdown=sampler(spec.slowdown),
            detect_h=None if spec.detect_h is None else sampler(spec.detect_h),
            clears_h=None if spec.clears_h is None else sampler(spec.clears_h),
            fixed_by=spec.fixed_by,
            playbook=playbook_for(scenario, name),
            repairable=any(chances_along(scenario, name)),
        )
        for name, spec in scenario.faults.items()
    }
