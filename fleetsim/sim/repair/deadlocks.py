"""Finds the repairs that wait for one another, reports them, and puts them to the policy."""

from simpy import Environment, Event

from fleetsim.errors import SimulationError
from fleetsim.models.wait_for import cycle_through, stuck_among, waits_for
from fleetsim.policies.registry import ask
from fleetsim.policies.repair import RepairChoice, RepairPolicy, RepairView, is_pause
from fleetsim.sim.clock import PLACEMENT, LateTimeout
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.cap import Cap
from fleetsim.sim.repair.permits import Permit, Permits
from fleetsim.sim.repair_books import Jam, RepairBooks

LIVELOCK_RETRIES = 3
"""A repair that has given up so often, and never started, is taken to go round without progress."""


class Deadlocks:
    """It looks once an instant, and only when a repair is blocked."""

    def __init__(
        self,
        env: Environment,
        name: str,
        policy: RepairPolicy,
        hosts: Hosts,
        cap: Cap,
        permits: Permits,
        books: RepairBooks,
    ) -> None:
        self._env, self._name, self._policy = env, name, policy
        self._hosts, self._cap, self._permits, self._books = hosts, cap, permits, books
        self._blocked = permits.blocked
        self._stuck: set[int] = set()  # In a cycle or behind one. Only the policy can free them.
        self._livelocked: set[int] = set()
        self._news: set[int] = set()
        self._review_is_due = False

    def repair_blocked(self, host: int) -> None:
        self._news.add(host)
        if not self._review_is_due:
            self._review_is_due = True
            LateTimeout(self._env, 0, PLACEMENT).callbacks.append(self._review)

    def repair_started(self, host: int) -> None:
        if host in self._livelocked:
            self._livelocked.remove(host)
            self.repair_blocked(host)

    def _review(self, _: Event) -> None:
        self._find_stuck(self._stuck)
        joined: set[frozenset[int]] = set()
        while self._news:
            if (host := min(self._news)) in self._stuck:
                cycle = self._cycle_through(host)
                self._news -= cycle.keys()
                if len(cycle) > 1 and frozenset(cycle) not in joined and self._deal_with(cycle, joined):
                    self._find_stuck(set())
            else:
                self._news.remove(host)
        # Between its tries a livelock holds nothing, and may look as if it could go on.
        caught = self._stuck | self._livelocked if self._livelocked - self._stuck else None
        self._books.set_stuck(len(caught | self._stuck_behind(caught) if caught else self._stuck))
        self._review_is_due = False

    def _stuck_behind(self, known: set[int]) -> set[int]:
        others = {host: self._blocked[host] for host in self._blocked.keys() - known}
        return stuck_among(others, self._cap.limit, known, self._held_by(known)[1])

    def _find_stuck(self, known: set[int]) -> None:
        found = self._stuck_behind(known)
        self._news |= found - self._stuck
        if known is self._stuck:
            self._stuck |= found
            return
        for host in self._stuck - found:
            self._books.deadlocks.pop(host, None)
            if permit := self._blocked.get(host):
                permit.ruled_on = frozenset()
        self._stuck = found

    def _held_by(self, repairs: set[int]) -> tuple[set[int], set[int]]:
        """Those of them that hold places, and the places."""
        holders: set[int] = set()
        held: set[int] = set()
        for place, users in self._cap.users.items() if self._cap.is_set else ():
            if theirs := users & repairs:
                holders |= theirs
                held.add(place)
        return holders, held

    def _cycle_through(self, host: int) -> dict[int, set[int]]:
        """Each of its hosts, with those that it waits for."""

        def onward(here: int) -> set[int]:
            return waits_for(self._blocked[here], self._cap.limit, self._stuck, holders, held) - {here}

        holders, held = self._held_by(self._stuck)
        return {member: onward(member) for member in sorted(cycle_through(host, onward))}

    def _deal_with(self, cycle: dict[int, set[int]], joined: set[frozenset[int]]) -> bool:
        """Whether the policy did anything."""
        members = frozenset(cycle)
        permits = sorted((self._blocked[host] for host in cycle), key=lambda permit: permit.asked_h)
        self._note_deadlock(tuple(cycle))
        asked = [permit for permit in permits if not permit.pause.is_set and permit.ruled_on != members]
        choices = {permit: self._consult(permit, cycle) for permit in asked}
        if "joint" in choices.values():
            joined.add(members)
            self._report("joint_repair", tuple(cycle))
            for permit in permits:
                permit.ruled_on = frozenset()
                del self._books.deadlocks[permit.host]
            self._permits.join(permits)
            return True
        for permit, choice in choices.items():
            permit.ruled_on = members if choice == "wait" else frozenset()
        if pauses_h := {permit: choice for permit, choice in choices.items() if is_pause(choice)}:
            if any(permit.retries + 1 >= LIVELOCK_RETRIES for permit in pauses_h):
                self._note_livelock(tuple(cycle))
            self._permits.give_up(pauses_h)
        return bool(pauses_h)

    def _note_deadlock(self, hosts: tuple[int, ...]) -> None:
        """One that has only grown, or is tried again, is no new one."""
        standing = self._books.deadlocks
        older = [standing[host] for host in hosts if host in standing]
        if older:
            for host in hosts:
                if host not in standing:
                    self._hosts.remark(host, "deadlock")
        elif self._livelocked.isdisjoint(hosts):
            self._report("deadlock", hosts)
        standing.update(dict.fromkeys(hosts, min(older, default=Jam(self._env.now, hosts))))

    def _note_livelock(self, hosts: tuple[int, ...]) -> None:
        if self._livelocked.isdisjoint(hosts):
            self._report("livelock", hosts)
            self._books.first_livelock = self._books.first_livelock or Jam(self._env.now, hosts)
        self._livelocked.update(hosts)

    def _report(self, what: str, hosts: tuple[int, ...]) -> None:
        self._books.count(f"{what}s")
        for host in hosts:
            self._hosts.remark(host, what)

    def _consult(self, permit: Permit, cycle: dict[int, set[int]]) -> RepairChoice:
        held = len(permit.holds) if self._cap.is_set else 0
        view = RepairView(
            time_h=self._env.now,
            host=permit.host,
            remedy=permit.remedy,
            blocked_h=self._env.now - permit.asked_h,
            retries=permit.retries,
            waits_for=tuple(sorted(cycle[permit.host])),
            cycle=tuple(cycle),
            places_held=held,
            places_missing=len(permit.wants) - held if self._cap.is_set else 0,
        )
        choice: RepairChoice = ask("policy.repair", self._name, self._policy, view)
        if not (is_pause(choice) or (isinstance(choice, str) and choice in ("wait", "joint"))):
            raise SimulationError(
                f"policy.repair: the policy '{self._name}' returned {choice!r:.80}, not 'wait', 'joint' "
                f"or the hours until the next try, from a minute up."
            )
        return choice
