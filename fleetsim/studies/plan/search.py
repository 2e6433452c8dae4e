"""Branch and bound over boxes of choices, with replicates doubled only where a decision is close.

A box is dropped when a requirement fails all over it, or when nothing in it beats the leader. Both are judged
from its corners and from a few points that lead in from the best one. One pass decides by the estimates at
up to so many replicates. While any of its decisions is unclear, the next pass may use twice as many.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fleetsim.studies.plan.boxes import Box, moved, whole_grid
from fleetsim.studies.plan.grid import Choice
from fleetsim.studies.plan.headroom import headroom
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.plan.trials import CLOSE_LOOK, FIRST_LOOK, Objective, Trials

MAX_TRIED = 5000


class _Outlook(NamedTuple):
    """Of a box whose corners are all no good."""

    is_hopeless: bool
    axis: int
    """The one along which there is most room for a better choice."""


class Search:
    def __init__(self, trials: Trials, requirements: Sequence[Requirement], objective: Objective) -> None:
        self.trials, self.requirements, self.objective = trials, requirements, objective
        self._axes = trials.grid.axes
        self._ranked_axes = [
            [axis.key for axis in self._axes].index(n) for n in objective.names if not objective.is_metric
        ]
        self._limit, self._has_doubts = FIRST_LOOK, False
        self._leader: Choice | None = None
        self.barred: set[Choice] = set()
        """Those that fresh seeds did not confirm."""
        self.was_cut_short = False

    def best(self) -> Choice | None:
        while True:
            before = self._leader
            self._pass()
            if self._leader != before:  # Doubts about choices that a later leader beat do not count.
                self._pass()
            leader, trials = self._leader, self.trials
            if self._has_doubts and self._limit < trials.most:
                self._limit = min(2 * self._limit, trials.most)
            elif leader is not None and trials.count(leader) < min(CLOSE_LOOK, trials.most):
                # A few replicates may all be good by luck.
                trials.grow([leader], min(CLOSE_LOOK, trials.most))
            else:
                return leader

    def beats(self, choice: Choice, rival: Choice) -> bool:
        """By the replicates so far. Of two with the same metric, the smaller values win."""
        if not self.objective.is_metric:
            return self._rank(choice) < self._rank(rival)
        lead = self.trials.lead(choice, rival, self.objective).estimate
        return lead > 0 or (lead == 0 and choice < rival)

    def _pass(self) -> None:
        self._has_doubts = False
        if self._leader is not None and not self._meets(self._leader):
            self._leader = None
        for choice in list(self.trials.batches) if self._leader is None else ():
            if self.trials.surely_meets(choice, self.requirements):
                self._offer(choice)
        boxes = sorted((self._priority(box), box) for box in whole_grid(self._axes))
        while boxes:
            box = heapq.heappop(boxes)[1]
            if len(self.trials.batches) >= MAX_TRIED:
                self.was_cut_short = True
                if any(corner not in self.trials.batches for corner in box.corners):
                    continue
            if (axis := self._examine(box)) is not None:
                for half in box.halves(axis):
                    heapq.heappush(boxes, (self._priority(half), half))
        self._prefer_the_safest()

    def _examine(self, box: Box) -> int | None:
        """The axis along which to split it, or None if it is done with."""
        corners = box.corners
        if not self.objective.is_metric and self._leader is not None:
            if not any(self.beats(corner, self._leader) for corner in corners):
                return None
            box = self._trimmed(box, self._leader)
            corners = box.corners
        self.trials.grow(corners)
        for corner in sorted(corners, key=self._first_rank):
            self._offer(corner)
        if not box.open_axes:
            return None
        room = None
        for outlook in (self._by_objective, self._by_requirements):
            if found := outlook(box):
                if found.is_hopeless:
                    return None
                room = found.axis
        return self._weightiest_axis(box) if room is None else room

    def _trimmed(self, box: Box, leader: Choice) -> Box:
        """Without the face that only ties with the leader, where one key is the whole objective."""
        axis, *others = self._ranked_axes
        if not others and self.objective.sign > 0 and box.high[axis] == leader[axis]:
            return box._replace(high=moved(box.high, axis, leader[axis] - 1))
        if not others and self.objective.sign < 0 and box.low[axis] == leader[axis]:
            return box._replace(low=moved(box.low, axis, leader[axis] + 1))
        return box

    def _offer(self, choice: Choice) -> None:
        leader = self._leader
        if choice == leader or self._surely_fails(choice):
            return
        if self._could_win(choice) and not self._meets(choice):
            return
        if (leader is None or self._duel(choice, leader)) and self._meets(choice):
            self._leader = choice

    def _could_win(self, choice: Choice) -> bool:
        return self._leader is None or self.beats(choice, self._leader)

    def _duel(self, choice: Choice, leader: Choice) -> bool:
        if self.objective.is_metric:
            self._double_until(
                [choice, leader], lambda: self.trials.lead(choice, leader, self.objective).is_clear
            )
        return self.beats(choice, leader)

    def _meets(self, choice: Choice) -> bool:
        return not self._surely_fails(choice) and all(self._look(choice, r) >= 0 for r in self.requirements)

    def _surely_fails(self, choice: Choice) -> bool:
        return choice in self.barred or any(self.trials.slack(choice, r).high < 0 for r in self.requirements)

    def _look(self, choice: Choice, requirement: Requirement) -> float:
        """Its slack: the upper bound if that fails, the lower at the last replicate, or the estimate."""
        trials = self.trials

        def is_clear() -> bool:
            slack = trials.slack(choice, requirement)
            return slack.low >= 0 or slack.high < 0 or trials.count(choice) >= trials.most

        self._double_until([choice], is_clear)
        low, estimate, high = trials.slack(choice, requirement)
        return high if high < 0 else low if trials.count(choice) >= trials.most else estimate

    def _double_until(self, choices: Sequence[Choice], is_clear: Callable[[], bool]) -> None:
        while not is_clear():
            if (count := self.trials.count(*choices)) >= self._limit:
                self._has_doubts = True
                return
            self.trials.grow(choices, min(2 * count, self._limit))

    def _by_requirements(self, box: Box) -> _Outlook | None:
        outlook = None
        for requirement in sorted(
            self.requirements, key=lambda r: max(self.trials.slack(c, r).high for c in box.corners)
        ):
            if (found := self._by_requirement(box, requirement)) and found.is_hopeless:
                return found
            outlook = outlook or found
        return outlook

    def _by_requirement(self, box: Box, requirement: Requirement) -> _Outlook | None:
        trials, corners = self.trials, box.corners

        def may_meet(choices: Sequence[Choice]) -> bool:
            """Splitting is cheaper than settling a choice that could not win."""
            trials.grow(choices)
            slacks = {choice: trials.slack(choice, requirement) for choice in choices}
            return any(
                slack.low >= 0 or (slack.high >= 0 and not self._could_win(choice))
                for choice, slack in slacks.items()
            ) or any(
                self._look(each, requirement) >= 0
                for each in sorted(choices, key=lambda c: -slacks[c].estimate)
            )

        if may_meet(corners):
            return None
        count = trials.count(*corners)
        best = max(corners, key=lambda corner: trials.slack(corner, requirement, count).estimate)
        for axis in box.open_axes:
            if may_meet(box.edge(best, axis)):
                return _Outlook(False, axis)
        rise, axis = headroom(
            trials, box, best, lambda choice, n: trials.slack(choice, requirement, n).estimate
        )
        return _Outlook(rise <= 0 or self._look(best, requirement) + rise < 0, axis)

    def _by_objective(self, box: Box) -> _Outlook | None:
        trials, objective, leader = self.trials, self.objective, self._leader
        if not objective.is_metric or leader is None or any(self.beats(c, leader) for c in box.corners):
            return None
        best = max(box.corners, key=lambda corner: trials.lead(corner, leader, objective).estimate)
        if best != leader and self._duel(best, leader):
            return None
        lead = trials.lead(best, leader, objective)
        if lead.estimate == 0 and box.low < leader:  # Smaller values may do just as well.
            return None
        rise, axis = headroom(trials, box, best, lambda choice, count: trials.merit(choice, objective, count))
        inside = [choice for choice in trials.batches if box.holds(choice) and choice != leader]
        is_beaten = any(
            (self.beats if self._surely_fails(each) else self._duel)(each, leader) for each in inside
        )
        return _Outlook(not is_beaten and (rise <= 0 or lead.estimate + rise <= lead.indifference), axis)

    def _weightiest_axis(self, box: Box) -> int:
        """The one that moves the objective most."""
        if not self.objective.is_metric:
            return next(axis for axis in (*self._ranked_axes, *box.open_axes) if axis in box.open_axes)

        def swing(axis: int) -> float:
            pairs = ((corner, moved(corner, axis, box.high[axis])) for corner in box.corners)
            return max(abs(self.trials.lead(*pair, self.objective).estimate) for pair in pairs)

        return max(box.open_axes, key=swing)

    def _prefer_the_safest(self) -> None:
        """Keys that are not in the objective are free to make the requirements surer."""
        if self.objective.is_metric or (leader := self._leader) is None:
            return
        tied = [choice for choice in self.trials.batches if self._rank(choice) == self._rank(leader)]
        count = self.trials.count(*tied)
        safest = max(tied, key=lambda choice: self.trials.safety(choice, self.requirements, count))
        if self._meets(safest):
            self._leader = safest

    def _priority(self, box: Box) -> tuple[float, ...]:
        if self.objective.is_metric and len(self.trials.batches) < MAX_TRIED:
            self.trials.grow(box.corners)
        return min(map(self._first_rank, box.corners))

    def _first_rank(self, choice: Choice) -> tuple[float, ...]:
        if not self.objective.is_metric:
            return self._rank(choice)
        is_tried = choice in self.trials.batches
        return (-self.trials.merit(choice, self.objective, FIRST_LOOK) if is_tried else math.inf,)

    def _rank(self, choice: Choice) -> tuple[float, ...]:
        """Less is better."""
        return tuple(self.objective.sign * self._axes[axis].order(choice[axis]) for axis in self._ranked_axes)
