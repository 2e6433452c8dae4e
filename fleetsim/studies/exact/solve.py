"""A scenario to its exact figures."""

import math
from bisect import bisect_left
from collections import Counter
from typing import Any

import numpy as np
from scipy.special import bdtr

from fleetsim.errors import InputError
from fleetsim.models.arrays import Floats
from fleetsim.models.exploration import MAX_STATES
from fleetsim.models.markov import Chain, PrecisionError, TooLargeError
from fleetsim.models.steady_state import LongRun, long_run
from fleetsim.models.transient import early_shares, means_over
from fleetsim.results.exact_folder import ExactRecord, exact_entry
from fleetsim.sim.states import SERVING, State
from fleetsim.studies.exact.faults import Faults
from fleetsim.studies.exact.first_outage import mean_time_to_failure_h
from fleetsim.studies.exact.fleet import Fleet, FleetRules
from fleetsim.studies.exact.host import Host
from fleetsim.studies.exact.regimes import explore_in_regimes
from fleetsim.studies.exact.repairs import Repairs
from fleetsim.studies.exact.scope import Scope
from fleetsim.version import FORMAT, __version__

_CURVE_STEPS = 120
_TOO_MANY = f"more states than exact can solve (at most {MAX_STATES:,}, and fewer if they are densely linked)"

_FleetChain = Chain[tuple[Fleet, str | None]]


def solve(scope: Scope) -> ExactRecord:
    """For a scope from `checked_scope`."""
    solver = _Solver(scope)
    try:
        return solver.record()
    except TooLargeError:
        raise solver.too_large() from None
    except PrecisionError:
        raise InputError(
            "faults: the rates and durations here lie too many orders of magnitude apart for exact to vouch "
            "for its answer. Set the shortest durations to 0, or simulate the scenario."
        ) from None


class _Solver:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._run, self._fleet = scope, scope.scenario.run, scope.scenario.fleet
        self._faults = Faults(scope)
        self._repairs = Repairs(scope, self._faults)
        self._rules = FleetRules(scope, self._faults, self._repairs)
        self._hosts = self._fleet.hosts if scope.is_shared else 1
        """In the chain. Where hosts share nothing, one stands for all."""
        kinds = (1 - scope.lemon_share, Host()), (scope.lemon_share, Host(lemon=True))
        self._healthy = [(share, host) for share, host in kinds if share]
        if self._hosts > 1 and len(self._healthy) > 1:
            raise InputError(
                "fleet.lemon_share: exact cannot model lemons in a fleet that shares a crew or a stock. "
                "Set fleet.lemon_share=0, or simulate the scenario."
            )
        self._warnings: list[str] = []

    def record(self) -> ExactRecord:
        start = [(share, self._rules.all_alike(host, self._hosts)) for share, host in self._healthy]
        chain = explore_in_regimes(self._scope, start, self._rules.moves, self._rules.depth, self._stakes)
        steady = long_run(chain)
        columns = {state: n for n, state in enumerate(State)}
        hosts, dead, faults_per_h = np.zeros((len(chain.states), len(State))), [], []
        for row, (fleet, regime) in enumerate(chain.states):
            census = self._rules.census(fleet)
            for kind, count in census:
                hosts[row, columns[kind.state]] += count
            dead.append(sum(kind.dead_accelerators * n for kind, n in census if kind.state in SERVING))
            faults_per_h.append(sum(kind.faults_per_h[regime] * n for kind, n in census))
        serving = hosts @ [state in SERVING for state in State]
        down = self._hosts - serving
        availability = float(steady.shares @ serving / (steady.shares @ serving + steady.shares @ down))
        dead_share = steady.shares @ dead / self._hosts / self._fleet.accelerators_per_host
        metrics: dict[str, Any] = {
            "availability": availability,
            "accelerator_availability": availability - dead_share,
            "hosts_down_p99": self._hosts_down_p99(steady, down, availability),
            "faults": steady.shares @ faults_per_h / self._hosts * self._fleet.hosts * self._run.days * 24,
            "host_mttf_h": self._mttf_h(),
        }
        first_h, step_h = self._run.known_warmup_days * 24, self._run.days * 24 / _CURVE_STEPS
        curve = means_over(chain, serving / self._hosts, first_h, step_h, _CURVE_STEPS)
        self._warn(availability, curve)
        shares = zip(State, steady.shares @ hosts / self._hosts, strict=True)
        summary = {
            "format": FORMAT,
            "fleetsim_version": __version__,
            "warnings": self._warnings,
            "metrics": {name: exact_entry(value) for name, value in metrics.items()},
            "host_states": {state.value: exact_entry(min(1.0, share)) for state, share in shares},
            "transient": {"day": np.linspace(0, self._run.days, len(curve)).tolist(), "availability": curve},
        }
        return ExactRecord(self._scope.scenario, summary, len(chain.states), self._hosts)

    def too_large(self) -> InputError:
        if self._hosts > 1:
            return InputError(
                f"fleet.hosts: {self._hosts:,} that share a crew or a stock make {_TOO_MANY}. Use fewer "
                f"hosts, fault modes or phases, or unlimited technicians and parts; or simulate the scenario."
            )
        carried = Counter(fault.mode for host in self._rules.hosts_found for fault in host.faults)
        return InputError(
            f"faults.{carried.most_common(1)[0][0]}: its phases, and its copies on one host, make "
            f"{_TOO_MANY}. Make it rarer, or quicker to show or clear; or simulate the scenario."
        )

    def _stakes(self, chain: _FleetChain) -> Floats:
        """What is cut is then the share of time beyond the cut, in the long run and in the run itself, if
        each visit there lasted as long as the longest stay in any trouble; and the chance of a changed fate.
        """
        steady, exits = long_run(chain), chain.rates.sum(axis=1)
        run_h = (self._run.known_warmup_days + self._run.days) * 24
        visit_h = 1 / exits[(exits > 0) & (chain.start == 0)].min(initial=1.0)
        return np.asarray(visit_h * (steady.shares + 10 * early_shares(chain, run_h)) + steady.passing)

    def _hosts_down_p99(self, steady: LongRun, down: Floats, availability: float) -> float:
        """NaN where a fleet's own luck sets it for good, or where regimes tie one host to the others."""
        hosts = self._fleet.hosts
        if availability in (0, 1):
            return hosts * (1 - availability)
        if steady.fates > 1:
            return math.nan
        if self._hosts == hosts:
            return float(np.searchsorted(np.bincount(down.astype(np.int64), steady.shares).cumsum(), 0.99))
        if len(self._scope.regimes) > 1:
            return math.nan
        return bisect_left(range(hosts), 0.99, key=lambda count: bdtr(count, hosts, 1 - availability))

    def _mttf_h(self) -> float:
        rules = self._scope, self._faults, self._repairs
        try:
            return sum(share * mean_time_to_failure_h(*rules, host) for share, host in self._healthy)
        except (TooLargeError, PrecisionError):
            self._warnings.append("A host leaves service too seldom, if ever, for host_mttf_h to be found.")
            return math.nan

    def _warn(self, availability: float, curve: list[float]) -> None:
        measured = float(np.trapezoid(curve)) / _CURVE_STEPS
        if not availability:
            self._warnings.append(
                "Some crashes are never noticed or some repairs never end, so in the steady state no host "
                "serves. The transient curve shows how soon."
            )
        elif abs(measured - availability) > 0.05 * (1 - availability) + 1e-9:
            self._warnings.append(
                f"The fleet is not yet in its steady state: availability averages {measured:.4%} over the "
                f"measured days, which is what a simulation will find. Raise run.warmup_days to compare them."
            )
