"""Search for start delays by asking an oracle, with ridge regression on its answers choosing each question.

The search knows nothing of how a link works. All links try a change in the same call and each keeps its
own best, which is why the number of calls need not grow with the workers.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.measured_links import ROUNDING, by_link
from fleetsim.models.ridge import ridge_predictions

Oracle = Callable[[Floats], Floats]
"""From each worker's delay to each worker's finish, or to an array that holds only the step time."""

# With two calls to join the links' bests, and the caller's first and last, these make 80.
_IMPROVING_CALLS, _PRUNING_CALLS = 70, 6
_ANSWERS_FITTED = 24  # Finishes are linear in the delays only nearby, so old answers mislead.
_PENALTY = 0.1


class Trial(NamedTuple):
    delays_us: Floats
    finishes_us: Floats

    @property
    def step_us(self) -> float:
        return float(self.finishes_us.max())


def search_offsets(oracle: Oracle, start: Trial, per_link: int, longest_us: float, seed: int) -> Trial:
    """The best trial of at most 78 calls, or `start`, which has no delays. No delay exceeds `longest_us`."""
    search = _Search(oracle, start, per_link, longest_us, np.random.default_rng(seed))
    for _ in range(_IMPROVING_CALLS):
        search.improve()
    search.finish()
    return search.winner


class _Search:
    """Arrays have a row for each part that the oracle scores apart: a link, or with one step time, all."""

    def __init__(
        self, oracle: Oracle, start: Trial, per_link: int, longest_us: float, rng: np.random.Generator
    ) -> None:
        self._oracle, self._per_link, self._longest_us, self._rng = oracle, per_link, longest_us, rng
        self._workers = len(start.delays_us)
        self._per_worker = len(start.finishes_us) == self._workers
        self._width = per_link if self._per_worker else self._workers
        self._present = by_link(np.ones(self._workers), self._width, 0)
        self.winner = start
        self._best = self._start = self._in_rows(start)
        self._recent = deque([self._start], maxlen=_ANSWERS_FITTED)

    def improve(self) -> None:
        best = self._best
        moves_us = np.stack([seen.delays_us - best.delays_us for seen in self._recent], axis=1)
        effects_us = np.stack([seen.finishes_us - best.finishes_us for seen in self._recent], axis=1)
        proposed_us = (
            np.concatenate([self._random_moves(2), *self._leveling_moves(moves_us, effects_us)], axis=1)
            if self._per_worker
            else self._random_moves(4)
        )
        candidates_us = self._allowed(best.delays_us[:, None] + proposed_us)
        proposed_us = candidates_us - best.delays_us[:, None]
        predicted_us = best.finishes_us[:, None] + self._predict(moves_us, effects_us, proposed_us)
        picks = np.where(proposed_us.any(axis=2), predicted_us.max(axis=2), np.inf).argmin(axis=1)
        trial = self._ask(candidates_us[np.arange(len(picks)), picks])
        better = _ends_us(trial) <= _ends_us(best)
        self._best = Trial(*(np.where(better, new, old) for new, old in zip(trial, best, strict=True)))

    def finish(self) -> None:
        """Join the rows' bests, and bisect for how many of each row's shortest delays can go."""
        self._ask(self._best.delays_us)
        goal_us = self.winner.step_us * (1 + ROUNDING)
        delays_us = self._in_rows(self.winner).delays_us
        places = delays_us.argsort(axis=1, kind="stable").argsort(axis=1)
        harmless = (delays_us == 0).sum(axis=1, keepdims=True)
        harmless[_ends_us(self._start) <= goal_us] = self._width
        harmful = np.full_like(harmless, self._width)
        for _ in range(_PRUNING_CALLS):
            if (harmful - harmless).max() <= 1:
                break
            dropped = (harmless + harmful) // 2
            fine = _ends_us(self._ask(np.where(places < dropped, 0, delays_us))) <= goal_us
            harmless, harmful = np.where(fine, dropped, harmless), np.where(fine, harmful, dropped)
        self._ask(np.where(places < harmless, 0, delays_us))

    def _random_moves(self, count: int) -> Floats:
        rows = len(self._present)
        shape = (rows, count, self._width)
        reach_us = self._longest_us * 0.05 ** self._rng.random((rows, 1, 1))
        moved = self._rng.random(shape) < self._rng.random((1, count, 1))
        return reach_us * self._rng.uniform(-1, 1, shape) * moved

    def _leveling_moves(self, moves_us: Floats, effects_us: Floats) -> list[Floats]:
        """Two tries at having a link's workers finish together: a blind one, and a fitted one."""
        best, rows = self._best, len(self._present)
        slack_us = np.minimum(_ends_us(best) - best.finishes_us, self._longest_us - best.delays_us)[:, None]
        wanted_us, made_us, got_us = map(self._centered, (slack_us, moves_us, effects_us))
        # The regression runs backward, from effects to moves. It shrinks toward "a delay adds itself".
        fitted_us = wanted_us + self._predict(got_us, made_us - got_us, wanted_us)
        return [
            slack_us * (4 * self._width) ** self._rng.uniform(-0.3, 1, (rows, 1, 1)),
            fitted_us * 2 ** self._rng.uniform(-4, 1, (rows, 1, 1)),
        ]

    def _centered(self, values_us: Floats) -> Floats:
        present = self._present[:, None]
        mean_us = (values_us * present).sum(axis=2, keepdims=True) / present.sum(axis=2, keepdims=True)
        centered_us: Floats = (values_us - mean_us) * present
        return centered_us

    def _predict(self, inputs_us: Floats, outputs_us: Floats, queries_us: Floats) -> Floats:
        # Scaled to length one, so that far samples do not outweigh near ones, and the penalty has no unit.
        lengths_us = np.linalg.norm(inputs_us, axis=2, keepdims=True) + 1e-4 * self._longest_us
        return ridge_predictions(inputs_us / lengths_us, outputs_us / lengths_us, queries_us, _PENALTY)

    def _allowed(self, candidates_us: Floats) -> Floats:
        """Each link's first worker starts at once, and none waits too long."""
        allowed_us = np.empty_like(candidates_us)
        for n in range(candidates_us.shape[1]):
            links_us = by_link(self._flat(candidates_us[:, n]), self._per_link, np.inf)
            links_us = np.minimum(links_us - links_us.min(axis=1, keepdims=True), self._longest_us)
            allowed_us[:, n] = by_link(self._flat(links_us), self._width, 0)
        return allowed_us

    def _ask(self, delays_us: Floats) -> Trial:
        trial = Trial(self._flat(delays_us), self._oracle(self._flat(delays_us)))
        gain = 1 - trial.step_us / self.winner.step_us
        simpler = np.count_nonzero(trial.delays_us) < np.count_nonzero(self.winner.delays_us)
        if gain > (-ROUNDING if simpler else ROUNDING):
            self.winner = trial
        self._recent.append(self._in_rows(trial))
        return self._recent[-1]

    def _in_rows(self, trial: Trial) -> Trial:
        outputs = self._width if self._per_worker else 1
        return Trial(by_link(trial.delays_us, self._width, 0), by_link(trial.finishes_us, outputs, 0))

    def _flat(self, rows_us: Floats) -> Floats:
        return rows_us.ravel()[: self._workers]


def _ends_us(rows: Trial) -> Floats:
    ends_us: Floats = rows.finishes_us.max(axis=1, keepdims=True)
    return ends_us
