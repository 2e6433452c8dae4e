"""The entries that a cluster's ledger gets when the run ends: energy, the technicians' week, and money."""

from collections.abc import Mapping

from fleetsim.models.costs import costs_usd
from fleetsim.models.energy import WH_A_MWH, dynamic_w, held_wh
from fleetsim.models.staffing import Staffing
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.figures import total
from fleetsim.sim.ledger import Day, Ledger, check_balance
from fleetsim.sim.workload_books import JobTime


def close_books(scenario: Scenario, ledger: Ledger, depot_shelf_h: Mapping[str, float]) -> None:
    """`depot_shelf_h` is the cluster's share of the part-hours in depots, by part."""
    is_metered = scenario.power.is_metered
    none = dict.fromkeys((*_held_wh(scenario, 0.0), "idle", "hosts", "fabric", "cooling"), 0.0)
    for number, day in enumerate(ledger.days):
        if is_metered:
            _book_energy(scenario, day, number)
        else:
            day.energy_mwh = none
    _book_costs(scenario, ledger, _book_technicians(scenario, ledger), depot_shelf_h)
    meter_mwh, cooling_mwh = (
        sum(day.meter_mwh for day in ledger.days),
        sum(day.energy_mwh["cooling"] for day in ledger.days),
    )
    pue = meter_mwh / (meter_mwh - cooling_mwh) if meter_mwh else 1.0
    all_held_h = sum(sum(day.held().values()) for day in ledger.days)
    ledger.borne_usd = sum(ledger.cost_usd.values()) if all_held_h else 0.0
    for account in ledger.accounts.values():
        held_h = sum(account.time.held.values())
        hosts_wh = scenario.power.host_w * held_h / scenario.fleet.accelerators_per_host
        account.energy_j = 3600 * pue * (sum(_held_wh(scenario, held_h, account.time).values()) + hosts_wh)
        account.cost_usd = ledger.borne_usd * held_h / all_held_h if held_h else 0.0


def _held_wh(scenario: Scenario, held_h: float, *times: JobTime) -> dict[str, float]:
    return held_wh(
        scenario.power,
        held_h=held_h,
        computing_h=sum(time.computing for time in times),
        spared_h=sum(time.spared for time in times),
        restarting_h=sum(time.held["restart"] for time in times),
    )


def _book_energy(scenario: Scenario, day: Day, number: int) -> None:
    """The phases come from the hours that jobs booked, and the meter's base from the levels that it saw."""
    power, reading, held_h = scenario.power, day.power, sum(day.held().values())
    times = day.jobs, day.services
    _check_pauses(scenario, day, number)
    surplus_wh = sum(
        t.computing * (power.busy_w - power.waiting_w) - t.spared * dynamic_w(power) for t in times
    )
    cooling_wh = reading.base_cooling_wh
    if reading.surplus_wh:  # Pauses are no events, so they count as spread over the day like the running.
        cooling_wh += reading.surplus_cooling_wh * surplus_wh / reading.surplus_wh
    phases_wh = {
        **_held_wh(scenario, held_h, *times),
        "idle": power.idle_w * max(0.0, scenario.fleet.accelerators_per_host * reading.hosts_on_h - held_h),
        "hosts": power.host_w * reading.hosts_on_h,
        "fabric": power.network_w * reading.fabric_on_h,
        "cooling": cooling_wh,
    }
    day.energy_mwh = {phase: max(0.0, wh) / WH_A_MWH for phase, wh in phases_wh.items()}
    day.meter_mwh = max(0.0, reading.base_wh + surplus_wh + cooling_wh) / WH_A_MWH
    scale_mwh = scenario.fleet.accelerators * max(power.waiting_w, power.idle_w) * day.hours / WH_A_MWH
    check_balance(f"the phases' MWh of day {number}", sum(day.energy_mwh.values()), day.meter_mwh, scale_mwh)


def _check_pauses(scenario: Scenario, day: Day, number: int) -> None:
    """The meter saw more computing than jobs booked only where they paused with no event."""
    held, times = day.held(), (day.jobs, day.services)
    paused_h = held["checkpointing"] + held["retuning"] + held["headroom"]
    for what, seen_h, booked_h in (
        ("computing", day.power.computing_h, sum(time.computing for time in times)),
        ("throttled", day.power.spared_h, sum(time.spared for time in times)),
    ):
        nearest_h = min(seen_h, max(booked_h, seen_h - paused_h))
        check_balance(
            f"the {what} hours of day {number}", booked_h, nearest_h, scenario.fleet.accelerators * day.hours
        )


def _book_technicians(scenario: Scenario, ledger: Ledger) -> float:
    """Returns the hours to pay. With no shifts, technicians are on duty just while they work."""
    books, repair, end_h = ledger.repair, scenario.repair, scenario.run.days * 24
    books.busy_h = books.technicians_busy.close(end_h)
    books.on_duty_h = Staffing(repair).hours_on_duty(end_h) if repair.shifts else books.busy_h
    paid_h = sum(books.on_duty_h)
    for name, shift in repair.shifts.items():
        if shift.wage_factor != 1:
            alone = Staffing(repair.model_copy(update={"shifts": {name: shift}}))
            paid_h += (shift.wage_factor - 1) * sum(alone.hours_on_duty(end_h))
    return max(0.0, paid_h)


def _book_costs(
    scenario: Scenario, ledger: Ledger, paid_h: float, depot_shelf_h: Mapping[str, float]
) -> None:
    def over_days(*entry: str) -> float:
        return sum(day.repair.get(entry, 0.0) for day in ledger.days)

    ledger.cost_usd = costs_usd(
        scenario,
        energy_mwh=sum(day.meter_mwh for day in ledger.days),
        paid_h=paid_h,
        parts_used={part: over_days("parts_used", part) for part in scenario.parts},
        shelf_h=total([{part: over_days("stock", part) for part in scenario.parts}, depot_shelf_h]),
        hosts_replaced=over_days("hosts_retired"),
    ) | {"moves": ledger.moves_usd}
