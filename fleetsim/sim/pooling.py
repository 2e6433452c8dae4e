"""The scheduler over several clusters. It acts after theirs, and on one job at a time."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import partial
from itertools import count

from simpy import Environment, Event

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.models.sampling import sampler
from fleetsim.policies.placement import ClusterView, PlacementPolicy, PlacementView
from fleetsim.policies.registry import consult
from fleetsim.readers.job_records import JobLog
from fleetsim.scenario.federation import Federation
from fleetsim.sim.clock import POOLING, Alarm, LateTimeout, OnceAnInstant
from fleetsim.sim.cluster import Cluster
from fleetsim.sim.streams import Streams, derive, label, uniform
from fleetsim.sim.workload.gateway import Traveler
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.lifecycle import Phase
from fleetsim.sim.workload.lines import Line, Returner
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.submissions import submissions

_MOVE = label("move")


class GlobalScheduler:
    """A job is always in one cluster. One that has waited there long enough moves to where it can start."""

    def __init__(
        self,
        env: Environment,
        federation: Federation,
        log: JobLog,
        make_policy: Callable[[], PlacementPolicy],
        streams: Streams,
        clusters: Mapping[str, Cluster],
    ) -> None:
        self._env, self._federation, self._clusters = env, federation, clusters
        self._rules = federation.pooling
        self._policy, self._move_min = make_policy(), sampler(federation.pooling.move_min)
        entries = {**federation.jobs, **federation.queue.all_classes}
        self._choices = {name: federation.clusters_for(entry) for name, entry in entries.items()}
        self._review, self._alarm = OnceAnInstant(env, POOLING, self._move_one), Alarm(env)
        self._moved_at_h, self._just_moved = -math.inf, set[int]()
        if self._rules.move_after_h is not None:
            for cluster in clusters.values():
                cluster.listen(self._review.call)
        env.process(self._admit(self._arrivals(log, streams)))
        if self._rules.rebalance_h:
            env.process(self._rebalance(self._rules.rebalance_h))

    def _arrivals(self, log: JobLog, streams: Streams) -> Iterator[Traveler]:
        federation, start_h = self._federation, self._env.now
        for name, job in sorted(federation.jobs.items(), key=lambda named: -named[1].priority):
            assert job.accelerators
            key, steps = streams.key("jobs", name), math.inf if job.steps is None else job.steps
            for copy in range(job.count):
                yield Traveler(
                    name, job.accelerators, job.priority, copy, derive(key, 0, copy), steps, start_h
                )
        queue, largest = federation.queue, federation.largest_cluster_accelerators
        priorities = {name: each.priority for name, each in queue.all_classes.items()}
        span_h = start_h, federation.run.days * 24
        for new in submissions(queue.classes, queue.load_factor, largest, log, streams, span_h):
            priority = priorities[new.job_class] + new.priority
            yield Traveler(
                new.job_class, new.accelerators, priority, new.label, new.key, new.run_h, new.time_h
            )

    def _admit(self, jobs: Iterator[Traveler]) -> Generator[Event, None, None]:
        for job in jobs:
            if job.submitted_h >= self._federation.run.days * 24:
                return
            yield LateTimeout(self._env, max(0.0, job.submitted_h - self._env.now), POOLING)
            plans = self._plans_for(job.name, job.accelerators)
            views = [
                self._view_of(name, bool(self._clusters[name].gateway.room_for(plan, job.priority)))
                for name, plan in plans.items()
            ]
            self._send(job, self._choose(plans[views[0].name], job.priority, None, views), is_new=True)

    def _plans_for(self, job: str, accelerators: int) -> dict[str, JobPlan]:
        plans = {
            name: self._clusters[name].gateway.plan_for(job, accelerators) for name in self._choices[job]
        }
        return {name: plan for name, plan in plans.items() if plan}

    def _choose(self, plan: JobPlan, priority: int, leaving: str | None, views: list[ClusterView]) -> str:
        view = PlacementView(
            time_h=self._env.now,
            job=plan.name,
            accelerators=plan.asked,
            priority=priority,
            leaving=leaving,
            clusters=tuple(views),
        )
        choices = list(dict.fromkeys(filter(None, [*(each.name for each in views), leaving])))
        return consult(
            "policy.placement", self._federation.policy.placement.name, self._policy, view, choices
        )

    def _view_of(self, name: str, has_room: bool, held: int = 0) -> ClusterView:
        """What the job itself holds there counts as free."""
        member, gateway = self._federation.clusters[name], self._clusters[name].gateway
        return ClusterView(
            name=name,
            region=member.region,
            speed=member.speed,
            accelerators=member.fleet.accelerators,
            up_accelerators=gateway.up_accelerators,
            endless_accelerators=gateway.endless_accelerators,
            free_accelerators=gateway.free_accelerators + held,
            waiting_accelerators=gateway.waiting_accelerators,
            has_room=has_room,
        )

    def _destination(self, source: str, plan: JobPlan, priority: int, *, held: int = 0) -> str | None:
        """A job that runs, on `held` accelerators, goes nowhere that would give it fewer."""
        views = []
        for name, there in self._plans_for(plan.name, plan.asked).items():
            if name == source:
                views += [self._view_of(name, True, held)] if held else []
            elif (room := self._clusters[name].gateway.room_for(there, priority)) and (
                there.on(room).accelerators >= held
            ):
                views.append(self._view_of(name, True))
        if all(view.name == source for view in views):
            return None
        return None if (name := self._choose(plan, priority, source, views)) == source else name

    def _better_place(self, source: str, job: Job) -> str | None:
        held = job.plan.on(job.footprint).accelerators
        return self._destination(source, job.plan, job.priority, held=held)

    def _move_one(self) -> None:
        """The clusters' turns that follow a move call it again."""
        now_h, after_h = self._env.now, self._rules.move_after_h or 0.0
        if now_h > self._moved_at_h:
            self._just_moved.clear()
        waiting = [(name, line) for name, c in self._clusters.items() for line in c.gateway.lines_of_guests()]
        waiting.sort(key=lambda each: (-each[1].kind.priority, each[1].waiters[0].since_h))
        soonest_h = math.inf
        for name, line in waiting:
            if (wait_h := line.waiters[0].since_h + after_h - now_h) > SAME_INSTANT_H:
                soonest_h = min(soonest_h, wait_h)
            elif self._try_to_move(name, line):
                return
        if soonest_h < math.inf:
            self._alarm.set(soonest_h, self._review.call)

    def _try_to_move(self, source: str, line: Line) -> bool:
        first, cluster = line.waiters[0], self._clusters[source]
        key = first.job.who.key if isinstance(first, Returner) else first.key
        has_checkpoint = isinstance(first, Returner) and first.job.has_run
        if key in self._just_moved or (has_checkpoint and not (self._rules.replicated or cluster.can_send)):
            return False
        if destination := self._destination(source, line.kind.plan, line.kind.priority):
            self._moved_at_h = self._env.now
            self._just_moved.add(key)
            self._send(cluster.gateway.withdraw_first(line, self._speed(source)), destination)
        return destination is not None

    def _rebalance(self, every_h: float) -> Generator[Event, None, None]:
        """One job at a time, so that two do not save for the same room."""
        for number in count(math.floor(self._env.now / every_h) + 1):
            yield LateTimeout(self._env, max(0.0, number * every_h - self._env.now), POOLING)
            running = [
                (name, job) for name, c in self._clusters.items() for job in c.gateway.running_long_jobs()
            ]
            for source, job in sorted(running, key=lambda each: -each[1].priority):
                can_leave = job.phase is Phase.RUNNING and self._clusters[source].can_send
                if can_leave and self._better_place(source, job):
                    saved = self._env.event()
                    job.save_for(partial(self._move_saved, source, job, saved))
                    yield saved | self._env.timeout(every_h)  # A crash may come first.
                    yield LateTimeout(self._env, 0, POOLING)

    def _move_saved(self, source: str, job: Job, saved: Event) -> bool:
        """The room may have gone meanwhile."""
        saved.succeed()
        if destination := self._better_place(source, job):
            self._send(self._clusters[source].gateway.withdraw(job, self._speed(source)), destination)
        return destination is not None

    def _send(self, job: Traveler, destination: str, *, is_new: bool = False) -> None:
        cluster, rules = self._clusters[destination], self._rules
        plan = cluster.gateway.plan_for(job.name, job.accelerators)
        assert plan
        if job.luggage:
            gbyte = plan.spec.checkpoint_gbyte
            move_h = self._move_min(uniform(job.luggage.stopped_by, _MOVE)) / 60
            move_h += gbyte * 8 / rules.wan_gbit_s / 3600 if rules.wan_gbit_s else 0.0
            job = job._replace(luggage=job.luggage._replace(arrives_h=self._env.now + move_h))
            cluster.ledger.moves_usd += cluster.ledger.measuring * gbyte * rules.move_usd_per_gbyte
        cluster.gateway.admit(job, plan, self._speed(destination), is_new=is_new)

    def _speed(self, cluster: str) -> float:
        return self._federation.clusters[cluster].speed
