"""The one file that wires several clusters together."""

from collections.abc import Callable
from dataclasses import dataclass

from simpy import Environment

from fleetsim.models.steps import Steps
from fleetsim.policies.placement import PlacementPolicy
from fleetsim.readers.job_records import JobLog
from fleetsim.scenario.federation import Depot as DepotSpec
from fleetsim.scenario.federation import Federation
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.cluster import Cluster, Commons, Setup
from fleetsim.sim.figures import longest
from fleetsim.sim.incidents import as_scripted, occurrences
from fleetsim.sim.ledger import Day, Ledger, Sinks
from fleetsim.sim.meter import Mains
from fleetsim.sim.pooling import GlobalScheduler
from fleetsim.sim.repair.depots import Depot
from fleetsim.sim.streams import ALL_CLUSTERS, Streams
from fleetsim.sim.totals import add_up


@dataclass(frozen=True)
class FederationSetup:
    scenario: Federation
    whole: Scenario
    clusters: dict[str, Setup]
    job_log: JobLog
    placement_policy: Callable[[], PlacementPolicy]


class Clusters:
    def __init__(
        self,
        env: Environment,
        setup: FederationSetup,
        replicate: int,
        sinks_of: Callable[[str], Sinks] | None,
    ) -> None:
        self._env, self._federation = env, setup.scenario
        federation, run = setup.scenario, setup.scenario.run
        shared = Streams(run.seed, replicate, ALL_CLUSTERS)
        self._mains, self.ledger = Mains(env, run.days, is_shared=True), Ledger(env, setup.whole.fleet)
        everywhere = {name: each for name, each in federation.incidents.items() if each.region is None}
        supplied = setup.whole.model_copy(update={"incidents": everywhere})
        supplied = as_scripted(supplied, occurrences(supplied, shared, everywhere))
        self._depots = {
            name: Depot(env, name, spec, Steps.of_incidents(supplied, "lead_time_factor", spec.part))
            for name, spec in federation.depots.items()
        }
        self.by_name: dict[str, Cluster] = {}
        for name, each in setup.clusters.items():
            depots = {spec.part: self._depots[depot] for depot, spec in self._depots_of(name).items()}
            commons = Commons(self._mains, self.ledger.hosts_down, depots)
            streams = Streams(run.seed, replicate, name)
            self.by_name[name] = Cluster(env, each, streams, commons, sinks_of(name) if sinks_of else None)
        GlobalScheduler(env, federation, setup.job_log, setup.placement_policy, shared, self.by_name)
        self.power = self._mains.total
        self.ledger.jobs_to_come = bool((setup.job_log.submit_h >= run.days * 24).any())

    @property
    def recovery_h(self) -> float:
        return longest(cluster.recovery_h for cluster in self.by_name.values())

    def open_day(self) -> None:
        self.ledger.days.append(Day(self._env.now))
        for cluster in self.by_name.values():
            cluster.open_day()

    def close_day(self) -> None:
        for cluster in self.by_name.values():
            cluster.close_day()
        for depot in self._depots.values():
            depot.close_day(measuring=bool(self.ledger.days))
        reading = self.power.turn_page()
        for day in self.ledger.days[-1:]:
            day.hours, day.power = self._env.now - day.start_h, reading

    def close(self) -> None:
        for depot in self._depots.values():
            depot.check()
        for name, cluster in self.by_name.items():
            cluster.close(
                {
                    spec.part: sum(self._depots[depot].shelf_h) / len(self._federation.clusters_for(spec))
                    for depot, spec in self._depots_of(name).items()
                }
            )
        add_up(self.ledger, self._federation, {name: each.ledger for name, each in self.by_name.items()})

    def daily_stock(self) -> dict[str, list[float]]:
        return {
            f"stock.{name}": [
                hours / day.hours for hours, day in zip(depot.shelf_h, self.ledger.days, strict=True)
            ]
            for name, depot in self._depots.items()
        }

    def _depots_of(self, cluster: str) -> dict[str, DepotSpec]:
        federation = self._federation
        return {
            name: spec for name, spec in federation.depots.items() if cluster in federation.clusters_for(spec)
        }
