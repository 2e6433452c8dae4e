"""Simulate the reliability and repair of accelerator fleets.

The names in `__all__` are the public interface. All submodules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fleetsim.errors import InputError, SimulationError
from fleetsim.policies.degraded import DegradedView, SlowHost
from fleetsim.policies.drain import DrainView
from fleetsim.policies.partial import PartialView
from fleetsim.policies.placement import ClusterView, PlacementView
from fleetsim.policies.repair import RepairView
from fleetsim.version import __version__

if TYPE_CHECKING:
    from fleetsim.api.answers import compare, explain, plan
    from fleetsim.api.fits import calibrate_faults, calibrate_jobs, calibrate_nccl
    from fleetsim.api.results import ExactResult, Result, RiskResult, StudyResult, SweepResult
    from fleetsim.api.runs import exact, load_result, load_scenario, risk, simulate, sweep
    from fleetsim.policies.offsets import OffsetsView
    from fleetsim.scenario.federation import Federation
    from fleetsim.scenario.schema import Scenario
    from fleetsim.studies.allreduce import allreduce
    from fleetsim.studies.comm import comm_fraction, job_slowdown
    from fleetsim.studies.offsets import optimize_offsets

__all__ = [
    "ClusterView",
    "DegradedView",
    "DrainView",
    "ExactResult",
    "Federation",
    "InputError",
    "OffsetsView",
    "PartialView",
    "PlacementView",
    "RepairView",
    "Result",
    "RiskResult",
    "Scenario",
    "SimulationError",
    "SlowHost",
    "StudyResult",
    "SweepResult",
    "__version__",
    "allreduce",
    "calibrate_faults",
    "calibrate_jobs",
    "calibrate_nccl",
    "comm_fraction",
    "compare",
    "exact",
    "explain",
    "job_slowdown",
    "load_result",
    "load_scenario",
    "optimize_offsets",
    "plan",
    "risk",
    "simulate",
    "sweep",
]


_HOMES = {
    **dict.fromkeys(("ExactResult", "Result", "RiskResult", "StudyResult", "SweepResult"), "api.results"),
    **dict.fromkeys(("compare", "explain", "plan"), "api.answers"),
    **dict.fromkeys(("calibrate_faults", "calibrate_jobs", "calibrate_nccl"), "api.fits"),
    "Scenario": "scenario.schema",
    "Federation": "scenario.federation",
    "OffsetsView": "policies.offsets",
    "allreduce": "studies.allreduce",
    "comm_fraction": "studies.comm",
    "job_slowdown": "studies.comm",
    "optimize_offsets": "studies.offsets",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'fleetsim' has no attribute '{name}'")
    return getattr(import_module(f"fleetsim.{_HOMES.get(name, 'api.runs')}"), name)


def __dir__() -> list[str]:
    return list(__all__)
