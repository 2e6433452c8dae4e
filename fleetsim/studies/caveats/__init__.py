"""The warnings of a result: reasons not to take its figures at face value."""

from fleetsim.models.roster import Roster
from fleetsim.results.tables import Columns
from fleetsim.results.tally import Tally
from fleetsim.sim.cluster import Setup
from fleetsim.studies.caveats import blocked_repairs, evidence, idle_settings, settling, step_times, workloads


def caveats(setup: Setup, tally: Tally, daily: Columns) -> list[str]:
    scenario = setup.scenario
    roster = Roster(scenario.repair.shifts.values())
    return [
        *blocked_repairs.jams(tally),
        *blocked_repairs.without_effect(scenario),
        *settling.dead_ends(scenario, roster),
        *settling.overload(scenario, roster, daily),
        *settling.short_warmup(scenario, roster),
        *settling.levels_of_their_own(scenario, tally),
        *evidence.rare_faults(scenario, tally),
        *evidence.hidden_figures(scenario, tally),
        *evidence.replay(setup),
        *workloads.growing_queue(scenario, daily),
        *workloads.never_started(scenario, tally),
        *workloads.endless_harm(scenario),
        *workloads.supercritical(tally),
        *workloads.strained_services(scenario, tally),
        *workloads.without_effect(scenario),
        *step_times.long_hops(scenario),
        *step_times.absurd_offsets(scenario, tally),
        *idle_settings.without_effect(setup, tally),
        *idle_settings.of_offsets(scenario),
        *idle_settings.of_faults(scenario),
        *idle_settings.of_repair(scenario),
        *idle_settings.unused(scenario),
    ]
