"""Adds up one replicate, from a census of the hosts after each change and from the jobs' logs."""

from collections import Counter

from tests.twin.clock import DAY

STOPPED = {"hung": "detection", "restart": "restart", "waiting": "waiting"}


class Books:
    def __init__(self, fleet):
        self.fleet = fleet
        self.end = fleet.scenario.run.days * DAY
        self.counts = Counter()
        self.host_seconds = Counter()
        self.census, self.census_time = Counter(), fleet.env.now

    def count(self, name):
        if self.fleet.env.now >= 0:
            self.counts[name] += 1

    def take_census(self):
        """Books the time since the last census, and counts the hosts under each heading anew."""
        now = self.fleet.env.now
        seconds = self._measured(self.census_time, now)
        for key, hosts in self.census.items():
            self.host_seconds[key] += hosts * seconds
        census = Counter(("host_states", host.state) for host in self.fleet.hosts)
        for block in self.fleet.placement.blocks:
            serving = [host for host in block if host.serving]
            census["time_budget", "unavailable"] += len(block) - len(serving)
            for host in serving:
                if host.job is None:
                    census["time_budget", "idle" if len(serving) == len(block) else "stranded"] += 1
                elif host.job.phase in STOPPED:
                    census["time_budget", STOPPED[host.job.phase]] += 1
        for job in self.fleet.jobs:
            if job.phase in STOPPED:
                census["goodput_budget", STOPPED[job.phase]] += job.size
        self.census, self.census_time = census, now

    def close(self):
        """The replicate's figures, under the product's names. Headings that never came up are missing."""
        self.take_census()
        jobs = self.fleet.jobs
        computing_s = sum(self._book_log(job) for job in jobs)
        installed, asked = len(self.fleet.hosts) * self.end, sum(job.size for job in jobs) * self.end
        whole = {"host_states": installed, "time_budget": installed, "goodput_budget": asked}
        figures = Counter(self.counts)
        for (table, heading), seconds in self.host_seconds.items():
            figures[f"{table}.{heading}"] = seconds / whole[table]
        for table in whole:
            assert abs(sum(v for name, v in figures.items() if name.startswith(table)) - 1) < 1e-9, table
        figures["goodput"] = figures["goodput_budget.useful"]
        figures["availability"] = 1 - figures["time_budget.unavailable"]
        figures["energy_mwh"] = self._joules(computing_s) / 3.6e9
        return {**figures, **self._step_figures(jobs[0]), **self._offset_figures(jobs[0])}

    def _measured(self, start, end):
        if 0 <= start <= end <= self.end:
            return end - start
        return max(0, min(end, self.end) - max(start, 0))

    def _book_log(self, job):
        """Books a job's steps and writes, and returns the host-seconds that it spent computing."""
        useful = stragglers = slow_network = stale_offsets = lost_work = computing = 0
        for step in job.steps:
            share = self._measured(step.start, step.end) / step.seconds
            computing += share * step.computing
            if step.lost:
                lost_work += share * step.seconds
            else:
                useful += share * step.useful
                stragglers += share * step.stragglers
                slow_network += share * step.slow_network
                stale_offsets += share * step.stale_offsets
        headings = {
            "useful": useful,
            "stragglers": stragglers,
            "slow_network": slow_network,
            "stale_offsets": stale_offsets,
            "retuning": self._paused_s(job),
            "lost_work": lost_work,
            "checkpointing": sum(self._measured(write.start, write.end) for write in job.writes),
        }
        for heading, seconds in headings.items():
            self.host_seconds["time_budget", heading] += seconds * job.size
            self.host_seconds["goodput_budget", heading] += seconds * job.size
        return computing

    def _step_figures(self, job):
        run = [step for step in job.steps if 0 <= step.start < self.end]
        seconds = sorted(step.seconds for step in run)
        return {
            "useful_steps": sum((step.end - step.start) / step.seconds for step in run if not step.lost),
            "step_mean_s": sum(seconds) / len(seconds),
            "step_p50_s": seconds[int(0.5 * len(seconds))],
            "step_p99_s": seconds[int(0.99 * len(seconds))],
            "step_p999_s": seconds[int(0.999 * len(seconds))],
        }

    def _offset_figures(self, job):
        if not job.workers.share_links:
            return {}
        with_offsets, without = self._paused_s(job), 0
        for step in job.steps:
            seconds = self._measured(step.start, step.end)
            with_offsets += seconds
            without += seconds / step.seconds * step.without_offsets
        return {
            "offset_gain": 1 - with_offsets / without,
            "retunes": sum(0 <= pause.start < self.end for pause in job.retunes),
        }

    def _paused_s(self, job):
        return sum(self._measured(pause.start, pause.end) for pause in job.retunes)

    def _joules(self, computing_s):
        scenario = self.fleet.scenario
        power, installed_s = scenario.power, scenario.fleet.hosts * self.end
        idle_s = sum(self.host_seconds["time_budget", name] for name in ("idle", "stranded", "unavailable"))
        waiting_s = installed_s - idle_s - computing_s
        accelerator = computing_s * power.busy_w + waiting_s * power.waiting_w + idle_s * power.idle_w
        rest = installed_s * power.host_w + self.end * power.network_w
        return (accelerator * scenario.fleet.accelerators_per_host + rest) * power.pue
