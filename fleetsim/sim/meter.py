"""The power meter. It follows levels as they change, and takes only jobs' pauses from the ledger."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from simpy import Environment

from fleetsim.errors import SimulationError
from fleetsim.models.energy import dynamic_w
from fleetsim.scenario.schema import Scenario

_MOST_POINTS = 1500


class Load(NamedTuple):
    """One job's accelerators."""

    held: int = 0
    running: int = 0
    spared: float = 0.0
    """The running ones, times the share of their dynamic power that a throttle takes off."""
    computing: float = 0.0
    """Like `spared_computing`, the mean over a step."""
    spared_computing: float = 0.0
    swings: bool = False
    """They stop computing together, in each step or for a checkpoint."""


class Consumer(Protocol):
    def load(self) -> Load: ...


@dataclass(slots=True)
class Reading:
    """Of a day. *Surplus* is what running accelerators add by computing, as if no job ever paused."""

    base_wh: float = 0.0
    base_cooling_wh: float = 0.0
    surplus_wh: float = 0.0
    surplus_cooling_wh: float = 0.0
    computing_h: float = 0.0
    spared_h: float = 0.0
    hosts_on_h: float = 0.0
    fabric_on_h: float = 0.0
    peak_w: float = 0.0
    swing_w: float = 0.0
    step_swing_w: float = 0.0


class Profile:
    """The draw with everything that runs computing at once, as extremes of a day and of short spans."""

    def __init__(self, days: float) -> None:
        self.today = Reading()
        self._span_h = math.ceil(days * 24 / _MOST_POINTS)
        self._lows_w: list[float] = []
        self._highs_w: list[float] = []

    def add(self, start_h: float, end_h: float, level_w: float, jump_w: float) -> None:
        today = self.today
        today.peak_w, today.swing_w = max(today.peak_w, level_w), max(today.swing_w, abs(jump_w))
        if start_h >= 0:
            if start_h < len(self._lows_w) * self._span_h:
                self._lows_w[-1] = min(self._lows_w[-1], level_w)
                self._highs_w[-1] = max(self._highs_w[-1], level_w)
            if (more := math.ceil(end_h / self._span_h) - len(self._lows_w)) > 0:
                self._lows_w += [level_w] * more
                self._highs_w += [level_w] * more

    def turn_page(self) -> Reading:
        page, self.today = self.today, Reading()
        return page

    def trace(self) -> dict[str, list[float]]:
        return {
            "time_h": [span * self._span_h for span in range(len(self._lows_w))],
            "low_mw": [round(level_w) / 1e6 for level_w in self._lows_w],
            "high_mw": [round(level_w) / 1e6 for level_w in self._highs_w],
        }


class Mains:
    """All the meters on one clock. Levels are read once time has moved on, so an instant's steps are one."""

    def __init__(self, env: Environment, days: float, *, is_shared: bool) -> None:
        self._env, self._read_until_h, self._is_shared = env, env.now, is_shared
        self.meters: list[Meter] = []
        self.total = Profile(days)

    def catch_up(self) -> None:
        """Call it before anything changes that a meter reads."""
        start_h, end_h = self._read_until_h, self._env.now
        if end_h > start_h:
            self._read_until_h = end_h
            levels = [meter.run(start_h, end_h) for meter in self.meters]
            if self._is_shared and levels:
                self.total.add(start_h, end_h, *map(sum, zip(*levels, strict=True)))


class Meter:
    def __init__(self, mains: Mains, scenario: Scenario) -> None:
        power, fleet = scenario.power, scenario.fleet
        self._mains, self._power, self.is_on = mains, power, power.is_metered
        self._empty_w = power.host_w + fleet.accelerators_per_host * power.idle_w
        self._dynamic_w = dynamic_w(power)
        self._reasons_off, self._hosts_on = np.zeros(fleet.hosts, dtype=np.int8), fleet.hosts
        self._loads: dict[Consumer, Load] = {}
        self._changed: dict[Consumer, None] = {}
        self._held = self._running = 0
        self._spared = self._computing = self._spared_computing = 0.0
        self._pue, self._limit_w = power.pue, math.inf
        self._level_w: float | None = None
        self.on_switched: list[Callable[[], None]] = []
        self.profile = Profile(scenario.run.days)
        if self.is_on:
            mains.meters.append(self)

    def will_change(self, job: Consumer) -> None:
        self._mains.catch_up()
        self._changed[job] = None

    def switch(self, hosts: NDArray[np.int64] | range, *, off: bool) -> None:
        """A host draws power unless there is a reason to be off, and it may have two."""
        self._mains.catch_up()
        self._hosts_on += int(np.count_nonzero(self._reasons_off[hosts]))
        self._reasons_off[hosts] += 1 if off else -1
        self._hosts_on -= int(np.count_nonzero(self._reasons_off[hosts]))
        for listener in self.on_switched:
            listener()

    @property
    def hosts_on(self) -> NDArray[np.bool_]:
        is_on: NDArray[np.bool_] = self._reasons_off == 0
        return is_on

    def set_supply(self, pue: float, limit_w: float) -> None:
        """The limit is on the draw before cooling."""
        self._mains.catch_up()
        self._pue, self._limit_w = pue, limit_w

    def turn_page(self) -> Reading:
        self._mains.catch_up()
        return self.profile.turn_page()

    def run(self, start_h: float, end_h: float) -> tuple[float, float]:
        """Returns the level at the meter, and how far it jumped at the start."""
        power, today, pue, hours = self._power, self.profile.today, self._pue, end_h - start_h
        for job in self._changed:
            self._read(job)
        self._changed.clear()
        base_w = self._hosts_on * self._empty_w + self._held * (power.waiting_w - power.idle_w)
        if self._hosts_on:
            base_w += power.network_w
            today.fabric_on_h += hours
        if not self._running:  # Adding and taking away leaves a trace of rounding.
            self._spared = self._computing = self._spared_computing = 0.0
        surplus_w = self._surplus_w(self._computing, self._spared_computing)
        today.computing_h += self._computing * hours
        today.spared_h += self._spared_computing * hours
        today.hosts_on_h += self._hosts_on * hours
        today.base_wh += base_w * hours
        today.base_cooling_wh += base_w * hours * (pue - 1)
        today.surplus_wh += surplus_w * hours
        today.surplus_cooling_wh += surplus_w * hours * (pue - 1)
        level_w = base_w + max(0.0, self._surplus_w(self._running, self._spared))
        if level_w > self._limit_w * (1 + 1e-7):
            raise SimulationError(
                f"At hour {start_h:g} the hosts could draw {level_w:g} W, past their limit of "
                f"{self._limit_w:g}. This is a bug in fleetsim; please report it with the scenario."
            )
        jump_w = 0.0 if self._level_w is None else (level_w - self._level_w) * pue
        self._level_w = level_w
        self.profile.add(start_h, end_h, level_w * pue, jump_w)
        return level_w * pue, jump_w

    def _read(self, job: Consumer) -> None:
        old, new = self._loads.pop(job, _NO_LOAD), job.load()
        if new.held:
            self._loads[job] = new
        self._held += new.held - old.held
        self._running += new.running - old.running
        self._spared += new.spared - old.spared
        self._computing += new.computing - old.computing
        self._spared_computing += new.spared_computing - old.spared_computing
        if new.swings:
            today, swing_w = self.profile.today, abs(self._surplus_w(new.running, new.spared)) * self._pue
            today.step_swing_w = max(today.step_swing_w, swing_w)

    def _surplus_w(self, running: float, spared: float) -> float:
        return running * (self._power.busy_w - self._power.waiting_w) - spared * self._dynamic_w


_NO_LOAD = Load()
