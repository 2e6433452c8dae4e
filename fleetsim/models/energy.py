"""Joules at the meter, from how accelerators spent their time."""

from fleetsim.scenario.hardware import Power

JOULES_A_MWH = 3.6e9


def energy_j(
    power: Power, *, computing_h: float, waiting_h: float, idle_h: float, host_h: float, fabric_h: float
) -> dict[str, float]:
    """By use. The first three times are accelerator-hours. `facility` is what PUE adds."""
    watt_hours = {
        "computing": power.busy_w * computing_h,
        "waiting": power.waiting_w * waiting_h,
        "idle": power.idle_w * idle_h,
        "hosts": power.host_w * host_h,
        "network": power.network_w * fabric_h,
    }
    watt_hours["facility"] = (power.pue - 1) * sum(watt_hours.values())
    return {use: 3600 * amount for use, amount in watt_hours.items()}
