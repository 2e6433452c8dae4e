"""What to fix first: the paired gain from halving each rate and time."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from fleetsim.errors import InputError
from fleetsim.policies.registry import PolicyFactory
from fleetsim.results.answer_folder import Answer, header_of
from fleetsim.results.differences import direction_of
from fleetsim.results.fingerprints import fingerprint_of
from fleetsim.results.merit import merit_of
from fleetsim.results.run_folder import files_of
from fleetsim.results.sweep_rows import row_of
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.loading import to_data
from fleetsim.studies.batch import first_instant
from fleetsim.studies.caveats.rosters import of_a_cut_week
from fleetsim.studies.inputs import Prepared, Preparer
from fleetsim.studies.levers import Lever, as_overrides, changed, halvings
from fleetsim.studies.paired import run_paired
from fleetsim.studies.topology import resolve_scenario
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool

MAX_LEVERS = 500


class Explanation:
    """Making one checks the input. `by` is the metric to rank by."""

    kind = "explain"

    def __init__(self, scenario: AnyScenario, by: str | None, policies: Mapping[str, PolicyFactory]) -> None:
        preparer, data = Preparer(policies), to_data(scenario)
        self._base, self._by = preparer.prepare(scenario), by
        instant = first_instant(self._base)
        instant.require(self._base.run.precision, "run.precision")
        instant.require([] if by is None else [by], "--by")
        if by is not None and not direction_of(by):
            raise InputError(f"--by: neither more nor less {by} is plainly better, so it cannot rank fixes.")
        levers = halvings(data)
        if not 0 < len(levers) <= MAX_LEVERS:
            raise InputError(
                f"scenario: has {len(levers):,} fault rates and times to halve, and explain takes 1 to "
                f"{MAX_LEVERS}."
            )
        self._levers: list[tuple[Lever, Prepared]] = []
        self._refused: list[str] = []
        for lever in levers:
            try:
                self._levers.append((lever, preparer.prepare(resolve_scenario(changed(data, lever.changes)))))
            except InputError as error:
                self._refused.append(f"Left out the {lever.label}: {error}")
        self.fingerprint = fingerprint_of([self._base.fingerprint, by])

    def answer(self, on_replicate: Callable[[], None] = lambda: None) -> Answer:
        pool = Pool(self._base.run.workers, on_replicate)
        base = with_warmup(self._base, pool)
        fixed = [each.with_run(warmup_days=base.run.warmup_days) for _, each in self._levers]
        runs = run_paired([base, *fixed], pool)
        record = runs.records[0]
        by = self._by or merit_of([row_of({}, record.summary)]).metric
        levers = [
            {
                "label": lever.label,
                "kind": lever.kind,
                "overrides": as_overrides(lever.changes),
                "change": runs.difference(number, by).judged(direction_of(by)),
                **runs.differences(number),
            }
            for number, (lever, _) in enumerate(self._levers, 1)
        ]
        order = sorted(range(len(levers)), key=lambda n: -_gain(levers[n]["change"], by))
        # The levers' own intervals may overlap where their paired difference is clear.
        rivals = [levers[n]["label"] for n in order[1:] if not runs.difference(n + 1, by, order[0] + 1).sign]
        warnings = [*self._refused, *self._out_of_reach(), *runs.warnings, *record.summary["warnings"]]
        warnings += of_a_cut_week([base, *fixed])
        if not (level := runs.batches[0].entry(by))["mean"] and not any(e["change"]["mean"] for e in levers):
            warnings.insert(0, f"{by} is 0 or has no mean in this scenario, so the order says nothing.")
        document = {
            **header_of(self.fingerprint, warnings, record),
            "ranked_by": by,
            "level": level,
            "metrics": record.summary["metrics"],
            "goodput_budget": record.summary["goodput_budget"],
            "levers": [levers[n] for n in order],
            "rivals": rivals,
        }
        return Answer(self.kind, document, {f"baseline/{n}": each for n, each in files_of(record).items()})

    def _out_of_reach(self) -> Iterator[str]:
        scenarios = [own.scenario for own in self._base.clusters]
        if any(each.replay.file for each in scenarios):
            yield "The outages of replay.file cannot be halved. Fit rates to them with calibrate faults."


def _gain(change: Mapping[str, Any], by: str) -> float:
    return -math.inf if change["mean"] is None else change["mean"] * direction_of(by)
