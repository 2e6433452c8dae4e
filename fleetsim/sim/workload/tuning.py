"""The edge between a job and its policy for start offsets. Only measured times cross it."""

from collections.abc import Callable

import numpy as np
from simpy import Environment

from fleetsim.errors import SimulationError
from fleetsim.models.arrays import Floats
from fleetsim.policies.offsets import OffsetsView
from fleetsim.policies.registry import ask
from fleetsim.scenario.base import MAX_VALUE
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.clock import Alarm
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.workers import Workers


class Tuner:
    """Once times have changed, it measures them for a while, and then calls `on_due`."""

    def __init__(
        self, env: Environment, plan: JobPlan, copy: int, workers: Workers, on_due: Callable[[], None]
    ) -> None:
        self._env, self._plan, self._workers, self._on_due = env, plan, workers, on_due
        self._policy = plan.policies.offsets.make()
        self._noise = plan.streams.generator("timing_noise", plan.name, copy)
        self._alarm = Alarm(env)
        self._measured = np.zeros((2, *workers.offsets.shape))
        """The true times at each link's last measurement."""
        self._is_new = True
        self.pause_h = 0.0
        """What is left of the pause for new offsets."""

    def watch(self) -> None:
        """For a job that runs."""
        if self._workers.touched and not self._alarm.is_set:
            if self._is_new:
                self._is_new = False
                self.retune(first=True)
            elif len(self._changed_links()):
                self._alarm.set(self.pause_h + self._plan.spec.retune_delay_min / 60, self._on_due)

    def suspend(self) -> None:
        """A job that stops has no steps to measure, and begins anew once it runs."""
        self._alarm.cancel()
        self.pause_h = 0.0

    def retune(self, *, first: bool = False) -> bool:
        """True if the policy set new offsets."""
        spec, workers, links = self._plan.spec, self._workers, self._changed_links()
        workers.touched.clear()
        if not len(links):
            return False
        self._measured[:, links] = times = workers.times(links)
        compute_s, copy_s = spec.compute_s * times * self._noise.lognormal(0, spec.timing_noise, times.shape)
        view = OffsetsView(
            time_h=self._env.now,
            job=self._plan.name,
            first=first,
            compute_s=compute_s,
            copy_s=copy_s,
            offsets_s=spec.compute_s * workers.offsets[links],
            retune_s=0.0 if first else spec.retune_s,
        )
        offsets_s = self._ask(view)
        if offsets_s is not None:
            workers.set_offsets(links, offsets_s / spec.compute_s)
            self.pause_h = view.retune_s / 3600
        return offsets_s is not None

    def _changed_links(self) -> Numbers:
        links = np.array(sorted(self._workers.touched), dtype=np.int64)
        changed: Numbers = links[(self._workers.times(links) != self._measured[:, links]).any(axis=(0, 2))]
        self._workers.touched = set(changed.tolist())
        return changed

    def _ask(self, view: OffsetsView) -> Floats | None:
        key, name, _ = self._plan.policies.offsets
        shape, answer = view.offsets_s.shape, ask(key, name, self._policy, view)
        if answer is None:
            return None
        try:
            offsets_s = np.asarray(answer).astype(np.float64, casting="same_kind")
        except (TypeError, ValueError):
            offsets_s = np.zeros(0)
        if offsets_s.shape != shape or not ((offsets_s >= 0) & (offsets_s <= MAX_VALUE)).all():
            raise SimulationError(
                f"{key}: the policy '{name}' returned {answer!r:.80}, not None or "
                f"seconds from 0 up in an array of shape {shape}."
            )
        return offsets_s
