"""The repair loop, put together: all that operators do, from what they know."""

from collections.abc import Mapping

from simpy import Environment

from fleetsim.policies.partial import PartialPolicy
from fleetsim.policies.repair import RepairPolicy
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.physics import Physics
from fleetsim.sim.repair.cap import Cap
from fleetsim.sim.repair.casework import Casework
from fleetsim.sim.repair.deadlocks import Deadlocks
from fleetsim.sim.repair.health_checks import HealthChecks
from fleetsim.sim.repair.partial_hosts import PartialHosts
from fleetsim.sim.repair.permits import Permits
from fleetsim.sim.repair.rounds import Rollout, screen_in_turn
from fleetsim.sim.repair.screens import Screens
from fleetsim.sim.repair.stock import Supplier
from fleetsim.sim.repair.suspicions import Suspicions
from fleetsim.sim.repair.tasks import Drains
from fleetsim.sim.repair.workflow import RepairWorkflow
from fleetsim.sim.repair.workshop import Workshop
from fleetsim.sim.repair_books import RepairBooks
from fleetsim.sim.streams import Streams


class Operators:
    """A part that the scenario does not use does not listen to the hosts, and so costs nothing."""

    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        partial_policy: PartialPolicy,
        repair_policy: RepairPolicy,
        streams: Streams,
        hosts: Hosts,
        physics: Physics,
        drains: Drains,
        books: RepairBooks,
        depots: Mapping[str, Supplier],
    ) -> None:
        cap = Cap(env, scenario.repair.max_hosts_out)
        permits = Permits(env, scenario, hosts, drains, cap, books)
        self._workshop = workshop = Workshop(env, scenario, hosts, physics, permits, books, depots)
        suspicions = Suspicions(env, scenario, hosts.known_to_be_out)
        screens = Screens(env, scenario, streams, hosts, suspicions, books)
        casework = Casework(env, scenario, hosts, physics, workshop, screens, suspicions, books)
        partial_hosts = PartialHosts(env, scenario, partial_policy)
        workflow = RepairWorkflow(env, hosts, drains, cap, casework, suspicions, partial_hosts)
        suspicions.on_alarm.append(workflow.alarmed)
        if scenario.diagnosis.checks:
            hosts.listen(suspicions.host_changed)
            hosts.listen(HealthChecks(env, scenario, streams, hosts, suspicions, books).host_changed)
        if any(mode.loss.accelerators for mode in physics.course.modes.values()):
            hosts.listen(partial_hosts.host_changed)
            workshop.on_visit.append(partial_hosts.visited)
            partial_hosts.on_due.append(workflow.look_at)
        if any(remedy.neighbors for remedy in scenario.repair.remedies.values()):
            deadlocks = Deadlocks(env, scenario.policy.repair.name, repair_policy, hosts, cap, permits, books)
            permits.on_blocked.append(deadlocks.repair_blocked)
            permits.on_granted.append(deadlocks.repair_started)
            hosts.listen(permits.host_changed)
        if physics.fabric:
            physics.fabric.on_broken.append(workshop.see_to)
        hosts.listen(workflow.host_changed)
        count = scenario.fleet.hosts
        for name, screen in scenario.diagnosis.screens.items():
            if screen.every_h:
                env.process(screen_in_turn(env, name, screen, count, streams, screens, workflow))
        self.rollouts = {
            name: Rollout(
                env, name, spec, count, streams, hosts, workshop, workflow, physics.rates.campaign_reached
            )
            for name, spec in scenario.campaigns.items()
        }
        for rollout in self.rollouts.values():
            hosts.listen(rollout.host_changed)

    def check(self) -> None:
        self._workshop.check()
