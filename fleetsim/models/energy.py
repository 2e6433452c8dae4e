"""What a host draws, and the energy that follows from how accelerators spent their time."""

from dataclasses import dataclass
from typing import Self

from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site import Power

WH_A_MWH = 1e6


def dynamic_w(power: Power) -> float:
    """The part of a computing accelerator's draw that a throttle acts on."""
    return max(0.0, power.busy_w - max(power.waiting_w, power.idle_w))


def held_wh(
    power: Power, *, held_h: float, computing_h: float, spared_h: float, restarting_h: float
) -> dict[str, float]:
    """By phase, from accelerator-hours. `spared_h` is the computing time, times the share not drawn."""
    return {
        "computing": power.busy_w * computing_h - dynamic_w(power) * spared_h,
        "waiting": power.waiting_w * max(0.0, held_h - computing_h - restarting_h),
        "restarting": power.waiting_w * restarting_h,
    }


@dataclass(frozen=True)
class HostDraw:
    """What a cap must allow for. An accelerator that a job holds may compute at any moment."""

    empty_w: float
    """A host with no job."""
    held_w: float
    """What each held accelerator adds, however slow it runs."""
    dynamic_w: float
    """What it adds to that at full speed."""
    full_w: float
    least_w: float
    """A host whose accelerators all compute at the lowest speed."""

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        """With no watts given, a host counts as one, so that half the power still keeps half the hosts."""
        power, accelerators = scenario.power, scenario.fleet.accelerators_per_host
        held_w, dynamic = max(0.0, power.waiting_w - power.idle_w), dynamic_w(power)
        empty_w = power.host_w + accelerators * power.idle_w
        if not (empty_w or held_w or dynamic):
            empty_w = 1.0
        full_w, least_w = (
            empty_w + accelerators * (held_w + dynamic * speed**power.speed_exponent)
            for speed in (1.0, power.min_speed)
        )
        return cls(empty_w, held_w, dynamic, full_w, least_w)


def rated_w(scenario: Scenario) -> float:
    """All hosts computing, and the fabric, without cooling."""
    power = scenario.power
    accelerator_w = max(power.busy_w, power.waiting_w, power.idle_w)
    return scenario.fleet.hosts * power.host_w + scenario.fleet.accelerators * accelerator_w + power.network_w
