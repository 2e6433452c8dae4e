"""One scenario's replicates to one result."""

from collections.abc import Callable
from pathlib import Path

from fleetsim.results.record import RunRecord
from fleetsim.studies.batch import Batch
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.precision import check_precision, grow_until_precise
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool


def run_replicates(
    prepared: Prepared,
    scratch: Path,
    on_replicate: Callable[[], None] = lambda: None,
    *,
    workers: int | None = None,
) -> RunRecord:
    """The event log, if one is asked for, goes into the folder `scratch`, which the caller owns.

    `workers` takes the place of `run.workers`.
    """
    check_precision(prepared)
    run = prepared.run
    pool = Pool(workers or run.workers, on_replicate)
    batch = Batch(with_warmup(prepared, pool), scratch / "events.csv" if run.events else None)
    shortfalls = grow_until_precise([batch], batch.prepared, pool, lambda name: [batch.entry(name)])
    record = batch.record()
    record.summary["warnings"] += shortfalls
    record.details["chose_warmup"] = run.warmup_days == "auto"
    return record
