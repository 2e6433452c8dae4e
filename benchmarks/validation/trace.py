"""A real fault log against the simulator, running the scenario that `calibrate faults` fits to it."""

from pathlib import Path
from typing import Any

from benchmarks.simulated_logs import simulated_logs
from benchmarks.validation.case import Block, Case, Table
from benchmarks.validation.cells import estimate_cell
from benchmarks.validation.comparison import Basis, Comparison, Estimate, Reference
from benchmarks.validation.public_data import FAULT_TRACE, TRACE_DAYS, TRACE_HOSTS
from benchmarks.validation.runs import Runner
from fleetsim import Scenario
from fleetsim.models.outage_history import Outages
from fleetsim.results import fault_check
from fleetsim.studies.calibrate.faults.sample import read_sample
from fleetsim.studies.calibrate.faults.study import fit_sample, halves, textbook_scenario

Row = dict[str, Any]

REPLICATES = 200
_NOT_FITTED = ("hosts_down_p99", "daily_dispersion", "host_dispersion")
_TAILS = "The trace's peak is one episode of long repairs that ended together, which the model lacks."
_CHANGED = """The fleet probably changed. Its first half had an episode of long repairs and more bad days,
    and its second had more faults on the same hosts. A fit supposes that the future is like its log."""


def run(runner: Runner, data: Path) -> list[Block]:
    def simulated(logged: Outages, scenario: Scenario) -> list[Row]:
        replicates = simulated_logs(scenario, max(2, round(REPLICATES * runner.scale)))
        return fault_check.Comparison.of(logged, replicates).rows()

    sample = read_sample(FAULT_TRACE.under(data), TRACE_HOSTS)
    trace, (first, second) = sample.outages, halves(sample.outages)
    scenario = fit_sample(sample, trace).scenario
    known = scenario.model_copy(update={"uncertainty": {}})
    rows = zip(
        *(simulated(trace, each) for each in (scenario, known, textbook_scenario(sample))), strict=True
    )
    back_test = simulated(second, fit_sample(sample, first).scenario)
    return [
        f"""**Source.** The fault trace of Shou et al., "InfiniteHBD", SIGCOMM 2025: {TRACE_HOSTS} hosts for
        {TRACE_DAYS} days. Its figures are worked out from the file. The only inputs are that file and the
        number of hosts.""",
        f"""**Method.** [`calibrate faults`](data/calibration.md) fits it by likelihood, and the simulator
        runs {REPLICATES} replicates of the scenario. Ours is their median, and brackets hold 95% of them,
        so the
        best verdict is *within noise*. The next column leaves out the errors of the fit, and the last is
        the textbook model of one rate and one mean repair. A star marks a range that misses.""",
        Table(
            ("Figure", "Trace", "Ours", "Basis", "Verdict", "With `uncertainty=null`", "Exponential"),
            [
                (*_cells(own, _basis(own), _TAILS), _starred(without), _starred(plain))
                for own, without, plain in rows
            ],
        ),
        """The fit has seen these figures' log, and its ingredients were chosen with this trace in mind. The
        medians understate the peak of hosts down, the longest repairs and both spreads. A range that covers
        the peak owes that to the errors of the fit, and not to a mechanism for it.""",
        f"""**Back-test.** The same fit to the first {first.span_h / 24:g} days alone, against the next
        {second.span_h / 24:g}.""",
        Table(
            ("Figure", "Second half", "Ours", "Basis", "Verdict"),
            [_cells(row, Basis.INDEPENDENT, _CHANGED) for row in back_test],
        ),
    ]


def _basis(row: Row) -> Basis:
    return Basis.ASSUMED if row["name"] in _NOT_FITTED else Basis.CONSTRUCTION


def _cells(row: Row, basis: Basis, reason: str) -> tuple[str | Comparison, ...]:
    logged = Reference(row["log"], row["log"], row["log"])
    compared = Comparison(row["label"], logged, _range(row), basis, if_missed=reason)
    return row["label"], f"{row['log']:,.{_decimals(row)}f}", _ranged(row), basis, compared


def _range(row: Row) -> Estimate:
    return Estimate(row["median"], row["low"], row["high"])


def _ranged(row: Row) -> str:
    return estimate_cell(_range(row), decimals=_decimals(row))


def _starred(row: Row) -> str:
    return _ranged(row) + ("" if row["inside"] else " \\*")


def _decimals(row: Row) -> int:
    return 0 if row["log"] >= 100 or row["log"] % 1 == 0 else 1 if row["log"] >= 10 else 2


CASE = Case("The InfiniteHBD fault trace", run, [FAULT_TRACE])
