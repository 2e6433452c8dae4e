"""The replicates of one scenario so far, and the result that they make."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError, suggest
from fleetsim.results.documents import stamp
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.intervals import Entry
from fleetsim.results.record import RunRecord
from fleetsim.results.tally import SUMMARY_TABLES, FigurePath, Tally
from fleetsim.scenario.uncertainty import is_uncertain
from fleetsim.sim.replicate import Outcome, run_replicate
from fleetsim.studies.caveats import caveats
from fleetsim.studies.inputs import Prepared


class Batch:
    """Figures go by their columns in `replicates.csv`. The first replicate writes its log to `events`."""

    def __init__(self, prepared: Prepared, events: Path | None = None) -> None:
        self.prepared, self.events = prepared, events
        self.is_paired = is_uncertain(prepared.setup.scenario)
        """Whether each two replicates share a draw of the uncertain keys."""
        self._tally = Tally(paired=self.is_paired)
        self._of_clusters: dict[str, Tally] = {}
        self._sketches: dict[str, Any] = {}
        self._places: dict[str, tuple[Tally, FigurePath]] = {}

    @property
    def count(self) -> int:
        return self._tally.count

    @property
    def names(self) -> list[str]:
        """Of the figures that the first replicate had."""
        return list(self._places)

    def add(self, outcome: Outcome) -> None:
        self._tally.add(outcome.figures, outcome.daily)
        for name, own in outcome.clusters.items():
            self._of_clusters.setdefault(name, Tally(paired=self.is_paired)).add(own.figures, own.daily)
        if self.count == 1:
            self._sketches = {
                **outcome.sketches,
                "clusters": {name: own.sketches for name, own in outcome.clusters.items()},
            }
            tallies = {"": self._tally} | {f"clusters.{n}.": own for n, own in self._of_clusters.items()}
            for prefix, tally in tallies.items():
                self._places |= {prefix + name: (tally, path) for name, path in tally.named().items()}

    def values(self, name: str) -> list[float]:
        tally, path = self._places[name]
        return tally.values(*path)

    def entry(self, name: str) -> Entry:
        tally, path = self._places[name]
        return tally.entry(*path)

    def table(self, name: str) -> dict[str, Entry]:
        """One of the summary's, such as `goodput_budget`, with its entries by the rest of their names."""
        return {
            each[len(name) + 1 :]: self.entry(each) for each in self._places if each.startswith(f"{name}.")
        }

    def require(self, names: Iterable[str], key: str) -> None:
        """`key` is where the user named these figures."""
        if (name := next((name for name in names if name not in self._places), None)) is not None:
            raise InputError(f"{key}: there is no metric '{name}'. {suggest(name, self._places)}")

    def record(self) -> RunRecord:
        """Its scenario has as many replicates as were run, so that running it repeats the result."""
        prepared, tally = self.prepared.with_run(replicates=self.count), self._tally
        tables, replicates, daily = tally.tables(), tally.replicates(), tally.daily()
        summary: dict[str, Any] = {
            **stamp(),
            "warnings": [*prepared.warnings, *caveats(prepared.setup, tally, self._of_clusters)],
            "run": prepared.run.model_dump(include={"days", "warmup_days", "replicates", "seed"}),
            **{name: tables.pop(name) for name in SUMMARY_TABLES},
            "clusters": {},
        }
        for name, own_tally in self._of_clusters.items():
            own_tables = own_tally.tables()
            summary["clusters"][name] = {table: own_tables[table] for table in SUMMARY_TABLES}
            for columns, more in ((replicates, own_tally.replicates()), (daily, own_tally.daily())):
                columns |= {f"clusters.{name}.{column}": values for column, values in list(more.items())[1:]}
        scenario = prepared.setup.scenario
        details = {
            "fingerprint": prepared.fingerprint,
            "fingerprint_as_run": fingerprint(scenario, prepared.inputs),
            **tables,
            **self._sketches,
        }
        return RunRecord(scenario, prepared.inputs, summary, details, replicates, daily, self.events)


def first_instant(prepared: Prepared) -> Batch:
    """It tells at little cost which figures a scenario has, and how quick its healthy steps are."""
    batch = Batch(prepared.without_script().with_run(days=1e-6, warmup_days=0.0))
    batch.add(run_replicate(batch.prepared.setup, 0))
    return batch
