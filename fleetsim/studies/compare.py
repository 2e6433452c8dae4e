"""Paired differences between the points of a grid and its first."""

from collections.abc import Callable, Iterator, Sequence

from fleetsim.errors import InputError
from fleetsim.results.answer_folder import Answer, header_of
from fleetsim.results.contrasts import blind_spots, warnings_by_point
from fleetsim.results.differences import OF_WHAT_WAS_ASKED, SHARES_OF_USEFUL_TIME
from fleetsim.results.fingerprints import fingerprint_of
from fleetsim.results.merit import merit_of
from fleetsim.results.run_folder import files_of
from fleetsim.results.sweep_rows import Row, row_of
from fleetsim.studies.batch import first_instant
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.paired import SIZES_DIFFER, run_paired
from fleetsim.studies.sweeps import Point, with_caveats
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool

MAX_POINTS = 100


class Comparison:
    """Making one checks the input."""

    kind = "compare"

    def __init__(self, points: Sequence[Point]) -> None:
        if not 1 < len(points) <= MAX_POINTS:
            raise InputError(
                f"compare: takes 2 to {MAX_POINTS} points, and this has {len(points):,}. "
                "List the values of a key, as in policy.degraded=keep,evict."
            )
        self._points = points
        for point in points:
            first_instant(point.prepared).require(points[0].prepared.run.precision, "run.precision")
        self.fingerprint = fingerprint_of([(p.overrides, p.prepared.fingerprint) for p in points])

    def answer(self, on_replicate: Callable[[], None] = lambda: None) -> Answer:
        pool = Pool(self._points[0].prepared.run.workers, on_replicate)
        runs = run_paired([with_warmup(each, pool) for each in self._on_one_seed()], pool)
        rows = [
            row_of(point.overrides, record.summary) | {"folder": f"points/{number}"}
            for number, (point, record) in enumerate(zip(self._points, runs.records, strict=True), 1)
        ]
        rows, differences, blind = with_caveats(self._points, rows), [], []
        for number, row in enumerate(rows[1:], 1):
            ranked_by = merit_of([rows[0], row]).metric
            unranked, spots = _unranked([rows[0], row], ranked_by)
            blind += spots
            tables = runs.differences(number, unranked)
            verdict = tables["metrics"][ranked_by]["verdict"]
            differences.append(
                {"overrides": row["overrides"], "ranked_by": ranked_by, "verdict": verdict, **tables}
            )
        warnings = [*dict.fromkeys(blind), *self._unlike_runs(), *runs.warnings, *warnings_by_point(rows)]
        document = {
            **header_of(self.fingerprint, warnings, runs.records[0]),
            "precision": self._points[0].prepared.run.precision,
            "differences": differences,
            "points": rows,
        }
        files = {
            f"{row['folder']}/{name}": content
            for row, record in zip(rows, runs.records, strict=True)
            for name, content in files_of(record).items()
        }
        return Answer(self.kind, document, files)

    def _on_one_seed(self) -> list[Prepared]:
        """Two scenario files may name different seeds, which would undo the pairing."""
        first = self._points[0]
        if "run.seed" in first.overrides:
            return [point.prepared for point in self._points]
        return [point.prepared.with_run(seed=first.prepared.run.seed) for point in self._points]

    def _unlike_runs(self) -> Iterator[str]:
        if len({point.prepared.run.days for point in self._points}) > 1:
            yield "run.days differs between the points, so their counts and totals cannot be compared."


def _unranked(pair: Sequence[Row], ranked_by: str) -> tuple[frozenset[str], list[str]]:
    """The metrics that cannot rank the two points, and why not."""
    spots = blind_spots(pair)
    unranked = SHARES_OF_USEFUL_TIME if spots else frozenset[str]()
    if ranked_by == "fleet_goodput":
        return unranked | OF_WHAT_WAS_ASKED, [SIZES_DIFFER, *spots]
    return unranked, spots
