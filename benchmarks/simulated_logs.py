"""The outages of the simulator's own replicates, as an operator would have logged them."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from fleetsim import Scenario
from fleetsim.models.outage_history import Outages
from fleetsim.sim.ledger import Sinks
from fleetsim.sim.replicate import run_replicate
from fleetsim.sim.states import SERVING
from fleetsim.studies.inputs import Preparer


def simulated_logs(scenario: Scenario, replicates: int) -> Iterator[Outages]:
    """A cause is the place of its fault in the scenario."""
    run = scenario.run
    # A warm-up logs nothing, so it runs as measured days, and is cut off afterwards.
    whole = run.model_copy(update={"days": run.warmup_days + run.days, "warmup_days": 0.0})
    setup = Preparer({}).prepare(scenario.model_copy(update={"run": whole})).setup
    for replicate in range(replicates):
        yield _logged(setup, replicate).between(24 * run.warmup_days, 24 * whole.days)


def _logged(setup, replicate: int) -> Outages:
    scenario, rows, open_rows = setup.scenario, [], {}
    causes = list(scenario.faults)

    def on_move(time_h, host, old, new, cause):
        if old in SERVING and new not in SERVING:
            open_rows[host] = [host, time_h, np.inf, causes.index(cause)]
            rows.append(open_rows[host])
        elif new in SERVING and old not in SERVING:
            open_rows.pop(host)[2] = time_h

    run_replicate(setup, replicate, lambda _: Sinks(on_move, lambda *_: None))
    hosts, start_h, end_h, places = np.array(sorted(rows)).reshape(-1, 4).T
    columns = hosts.astype(np.int64), places.astype(np.int64), start_h, end_h
    return Outages(scenario.fleet.hosts, 24 * scenario.run.days, *columns)


def as_table(outages: Outages, causes: list[str], origin: datetime = datetime(2025, 1, 6)) -> str:
    """A CSV with dates to the second, in the order of their starts."""

    def moment(time_h: float) -> str:
        return f"{origin + timedelta(hours=time_h):%Y-%m-%d %H:%M:%S}" if np.isfinite(time_h) else ""

    columns = (each.tolist() for each in (outages.start_h, outages.hosts, outages.end_h, outages.causes))
    rows = sorted(zip(*columns, strict=True))
    lines = (
        f"node-{host:03},{moment(start_h)},{moment(end_h)},{causes[n]}\n" for start_h, host, end_h, n in rows
    )
    return "host,start,end,cause\n" + "".join(lines)
