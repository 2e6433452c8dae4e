"""Several scenarios on the same luck, each against the first."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fleetsim.results.differences import Difference, difference_of, direction_of
from fleetsim.results.record import RunRecord
from fleetsim.studies.batch import Batch
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.precision import grow_until_precise
from fleetsim.studies.workers import Pool

SIZES_DIFFER = "The jobs differ in size, and goodput flatters the smaller. Rank by fleet_goodput, or by cost."


class PairedRuns(NamedTuple):
    batches: list[Batch]
    records: list[RunRecord]
    warnings: list[str]
    """About the precision."""

    def difference(self, number: int, name: str, base: int = 0) -> Difference:
        return _difference(self.batches[base], self.batches[number], name)

    def differences(self, number: int, unranked: frozenset[str] = frozenset()) -> dict[str, Any]:
        """Tables shaped as the summary's. Figures in `unranked` are only called higher or lower."""
        first, other = self.batches[0], self.batches[number]
        shared = set(first.names) & set(other.names)

        def table(prefix: str, names: Sequence[str]) -> dict[str, Any]:
            return {
                name: self.difference(number, prefix + name).judged(
                    0 if name in unranked else direction_of(prefix + name)
                )
                for name in names
                if prefix + name in shared
            }

        summary = self.records[0].summary
        of_clusters = {name: own["metrics"] for name, own in summary["clusters"].items()}
        named = {"jobs": summary["jobs"], "services": summary["services"], "clusters": of_clusters}
        return {
            "metrics": table("", summary["metrics"]),
            "goodput_budget": table("goodput_budget.", summary["goodput_budget"]),
            **{
                kind: {name: own for name, row in rows.items() if (own := table(f"{kind}.{name}.", row))}
                for kind, rows in named.items()
            },
        }


def run_paired(scenarios: Sequence[Prepared], pool: Pool) -> PairedRuns:
    """All get the most replicates that any asks for. The first's `run.precision` is for the differences."""
    asked = scenarios[0].with_run(replicates=max(each.run.replicates for each in scenarios))
    batches = [Batch(each.with_run(events=False, precision={})) for each in scenarios]
    first, *others = batches
    warnings = grow_until_precise(
        batches, asked, pool, lambda name: [_difference(first, other, name).entry for other in others]
    )
    if first.count < 2:
        warnings.append("One replicate gives no interval, and so no verdict. Raise run.replicates.")
    return PairedRuns(batches, [batch.record() for batch in batches], warnings)


def _difference(first: Batch, other: Batch, name: str) -> Difference:
    return difference_of(first.values(name), other.values(name), paired=first.is_paired or other.is_paired)
