"""The rates and times of a scenario that could be made smaller, and the scenario with them scaled."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fleetsim.scenario.keypaths import KeyPath, with_value

Changes = dict[KeyPath, Any]
_FAULT_RATE, _DETECTION, _RESTART, _REPAIR = "fault_rate", "detection", "restart", "repair"
_ADDED_SHIFT = "all hours"


class Lever(NamedTuple):
    kind: str
    label: str
    changes: Changes


def halvings(data: Mapping[str, Any]) -> list[Lever]:
    """`data` is a whole scenario, defaults included. What is nothing already cannot be halved."""
    return [
        *_fault_rates(data, 0.5),
        *(lever for own in _scopes(data) for lever in own.halvings()),
    ]


def scaled_fault_rates(data: Mapping[str, Any], factor: float) -> Changes:
    return {path: value for lever in _fault_rates(data, factor) for path, value in lever.changes.items()}


def changed(data: dict[str, Any], changes: Changes) -> dict[str, Any]:
    for path, value in changes.items():
        data = with_value(data, path, value)
    return data


def as_overrides(changes: Changes) -> dict[str, Any]:
    return {".".join(path): value for path, value in changes.items()}


def _fault_rates(data: Mapping[str, Any], factor: float) -> Iterator[Lever]:
    for own in _scopes(data):
        for name, fault in own.entries("faults"):
            rates = own.scaled(("faults", name), fault, "rate_per_1000_host_days", factor)
            rates |= own.scaled(("faults", name), fault, "life_days", 1 / factor)
            yield from own.lever(_FAULT_RATE, f"rate of {name}", rates)
        for name, fault in own.entries("fabric_faults"):
            rates = own.scaled(("fabric_faults", name), fault, "rate_per_1000_unit_days", factor)
            yield from own.lever(_FAULT_RATE, f"rate of {name}", rates)


class _Scope(NamedTuple):
    """A lone cluster, one of several, or what they share."""

    cluster: str | None
    data: Mapping[str, Any]

    def halvings(self) -> Iterator[Lever]:
        yield from self._each(_FAULT_RATE, "rate of {}", "incidents", "per_year")
        yield from self._detections()
        yield from self._each(_DETECTION, "period of the check {}", "diagnosis.checks", "every_h")
        yield from self._each(_DETECTION, "period of the screen {}", "diagnosis.screens", "every_h")
        yield from self._each(_RESTART, "restart of {}", "jobs", "restart_min", "requeue_min")
        yield from self._each(_RESTART, "restart of {}", "queue.classes", "restart_min", "requeue_min")
        yield from self._each(_RESTART, "reload of {}", "services", "reload_min")
        yield from self._one(_RESTART, "start of a cold spare", "scheduler", "cold_start_min")
        yield from self._each(_REPAIR, "time to {}", "repair.remedies", "time_h")
        yield from self._each(_REPAIR, "lead time of {}", "parts", "lead_time_h")
        yield from self._each(_REPAIR, "lead time of the depot {}", "depots", "lead_time_h")
        yield from self._each(_REPAIR, "shipping from {}", "depots", "ship_h")
        yield from self._one(_REPAIR, "technicians' travel", "repair", "travel_h")
        yield from self._one(_REPAIR, "wait for a new host", "repair.retirement", "replacement_h")
        yield from self._crews()

    def entries(self, section: str) -> list[tuple[str, Any]]:
        node = self.data
        for part in section.split("."):
            node = node.get(part, {})
        return list(node.items())

    def scaled(self, path: KeyPath, entry: Mapping[str, Any], key: str, factor: float) -> Changes:
        value = entry.get(key)
        return {} if (new := _scaled(value, factor)) == value else {self._in_full(*path, key): new}

    def lever(self, kind: str, label: str, changes: Changes) -> list[Lever]:
        return (
            [Lever(kind, f"{label} in {self.cluster}" if self.cluster else label, changes)] if changes else []
        )

    def _each(self, kind: str, label: str, section: str, *keys: str) -> Iterator[Lever]:
        for name, entry in self.entries(section):
            halved = [self.scaled((*section.split("."), name), entry, key, 0.5) for key in keys]
            yield from self.lever(
                kind, label.format(name), {p: v for each in halved for p, v in each.items()}
            )

    def _one(self, kind: str, label: str, section: str, key: str) -> list[Lever]:
        return self.lever(
            kind, label, self.scaled(tuple(section.split(".")), dict(self.entries(section)), key, 0.5)
        )

    def _detections(self) -> Iterator[Lever]:
        """Faults with the same effect and the same time are found by the same means."""
        alike: dict[str, dict[str, Any]] = {}
        for name, fault in self.entries("faults"):
            alike.setdefault(json.dumps([fault["effect"], fault["detect_h"]]), {})[name] = fault
        for faults in alike.values():
            halved = [self.scaled(("faults", name), fault, "detect_h", 0.5) for name, fault in faults.items()]
            names = (
                " and ".join(faults)
                if len(faults) < 3
                else f"{next(iter(faults))} and {len(faults) - 1} like it"
            )
            label = f"detection of {names}"
            yield from self.lever(_DETECTION, label, {p: v for each in halved for p, v in each.items()})

    def _crews(self) -> Iterator[Lever]:
        """No key holds the wait for a technician. It has two causes: all are busy, or none is on duty."""
        shifts = dict(self.entries("repair.shifts"))
        doubled = {
            self._in_full("repair", "shifts", name, "technicians"): 2 * shift["technicians"]
            for name, shift in shifts.items()
            if shift["technicians"]
        }
        yield from self.lever(_REPAIR, "twice the technicians", doubled)
        if shifts and _ADDED_SHIFT not in shifts:
            added = {
                self._in_full("repair", "shifts", _ADDED_SHIFT): {"technicians": 1, "works_holidays": True}
            }
            yield from self.lever(_REPAIR, "one more technician at all hours", added)

    def _in_full(self, *path: str) -> KeyPath:
        return ("clusters", self.cluster, *path) if self.cluster else path


def _scopes(data: Mapping[str, Any]) -> list[_Scope]:
    return [_Scope(None, data), *(_Scope(name, own) for name, own in data.get("clusters", {}).items())]


def _scaled(draw: Any, factor: float) -> Any:
    if isinstance(draw, dict):
        return {k: _scaled(v, factor) if k in ("mean", "means", "values") else v for k, v in draw.items()}
    if isinstance(draw, list):
        return [_scaled(value, factor) for value in draw]
    return draw if draw is None or factor == 1 else float(f"{draw * factor:.15g}")
