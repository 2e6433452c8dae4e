"""What operators remember of each host's repairs."""

from simpy import Environment

from fleetsim.scenario.repair import Repair


class History:
    def __init__(self, env: Environment, repair: Repair) -> None:
        self._env, self._memory_h = env, repair.memory_days * 24
        self._most_repairs, self._within_h = repair.retirement.repairs, repair.retirement.within_days * 24
        self._last_remedy: dict[int, dict[str, tuple[int, float]]] = {}
        self._repairs_h: dict[int, list[float]] = {}

    def first_rung(self, host: int, symptom: str) -> int:
        if last := host in self._last_remedy and self._last_remedy[host].get(symptom):
            rung, time_h = last
            return rung + 1 if self._env.now - time_h <= self._memory_h else 0
        return 0

    def note_remedy(self, host: int, symptom: str, rung: int) -> None:
        if self._memory_h:
            self._last_remedy.setdefault(host, {})[symptom] = rung, self._env.now

    def is_one_too_many(self, host: int) -> bool:
        """Note a repair that is about to begin, and say whether the host is to be retired instead."""
        if self._most_repairs is None:
            return False
        since_h = self._env.now - self._within_h
        recent_h = self._repairs_h[host] = [t for t in self._repairs_h.get(host, ()) if t >= since_h]
        recent_h.append(self._env.now)
        return len(recent_h) >= self._most_repairs

    def forget(self, host: int) -> None:
        self._last_remedy.pop(host, None)
        self._repairs_h.pop(host, None)
