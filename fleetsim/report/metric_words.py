"""The label, unit and meaning of each metric."""

from typing import NamedTuple

RATIO = "ratio"
"""A unit that is not printed, for figures near 1."""


class Metric(NamedTuple):
    label: str
    unit: str
    meaning: str


METRICS = {
    "goodput": Metric("Goodput", "%", "Useful time, of the time that jobs asked for"),
    "worst_week_goodput": Metric(
        "Goodput, worst whole week", "%", "The same in the worst week, Monday to Sunday"
    ),
    "fleet_goodput": Metric("Fleet goodput", "%", "Useful time, of all installed accelerators' time"),
    "availability": Metric("Host availability", "%", "Share of host-time in a serving state"),
    "accelerator_availability": Metric(
        "Accelerator availability", "%", "Share of accelerator-time that works"
    ),
    "hosts_down_p99": Metric("Hosts down, P99", "", "More are out of service only 1% of the time"),
    "utilization": Metric("Utilization", "%", "Share of accelerator-time that jobs and services hold"),
    "useful_hours": Metric("Useful accelerator-time", "h", "Spent on work that was kept"),
    "lost_hours": Metric("Lost accelerator-time", "h", "The rest of what jobs and services asked for"),
    "faults": Metric("Faults", "", "In the measured days"),
    "interruptions": Metric("Interruptions", "", "Times that a crash stopped a job"),
    "evictions": Metric("Evictions", "", "Times that a job stopped to give up hosts"),
    "jobs_completed": Metric("Jobs completed", "", "Jobs and copies that did all their work"),
    "job_moves": Metric("Job moves", "", "Times that a started job went to another cluster"),
    "jobs_submitted": Metric("Jobs submitted", "", "To the queue, in the measured days"),
    "jobs_waiting": Metric("Jobs waiting", "", "In the queue, on average"),
    "wait_mean_h": Metric("Wait, mean", "h", "From a job's submission to its first start"),
    "wait_p50_h": Metric("Wait, P50", "h", "Half of the jobs wait longer"),
    "wait_p99_h": Metric("Wait, P99", "h", "One job in 100 waits longer"),
    "resizes": Metric("Resizes", "", "Times that an elastic job started small or grew"),
    "quarantines": Metric("Quarantines", "", "Times that a job was held for crashing too often"),
    "preemptions": Metric("Preemptions", "", "Times that a job was displaced by another"),
    "cascades": Metric("Cascades", "", "Stops by a fault or a repair that displaced other jobs"),
    "cascade_size_mean": Metric("Cascade size, mean", "", "Jobs displaced, over all generations"),
    "cascade_size_max": Metric("Cascade size, largest", "", "The most jobs that one stop displaced"),
    "branching_ratio": Metric("Branching ratio", "", "Jobs that each stopped job displaced itself"),
    "second_hand_loss_share": Metric(
        "Second-hand loss", "%", "Of the time lost to stops, displaced jobs' share"
    ),
    "request_p50_ms": Metric(
        "Request latency, P50", "ms", "Half of the headline service's requests take longer"
    ),
    "request_p99_ms": Metric("Request latency, P99", "ms", "One request in 100 takes longer"),
    "worst_day_request_p99_ms": Metric(
        "Worst day's P99", "ms", "The same over the requests of the worst day"
    ),
    "slo_attainment": Metric("SLO attainment", "%", "Share of requests answered within the SLO"),
    "timeout_share": Metric("Timeouts", "%", "Share of requests that timed out"),
    "repair_p50_h": Metric("Repair time, P50", "h", "From leaving service to coming back"),
    "repair_p99_h": Metric("Repair time, P99", "h", "The slowest 1% take longer"),
    "recovery_h": Metric(
        "Recovery time", "h", "Until nine tenths of the hosts that an incident struck are back"
    ),
    "repair_backlog": Metric("Repair backlog", "", "Hosts that wait for a technician or a part, on average"),
    "technician_hours": Metric("Technician time", "h", "On duty"),
    "technician_utilization": Metric("Technician load", "%", "Share of that time spent on work and travel"),
    "parts_used": Metric("Parts used", "", "In finished swaps"),
    "good_parts_swapped": Metric("Good parts swapped", "", "Swaps of a part that had no fault"),
    "false_alarms": Metric("False alarms", "", "From health checks and screens"),
    "wrong_hosts_blamed": Metric("Wrong hosts blamed", "", "For a fault of another host in their job"),
    "hosts_retired": Metric("Hosts retired", "", "And replaced by new ones"),
    "deadlocks": Metric("Deadlocks", "", "Times that repairs came to wait for one another"),
    "livelocks": Metric("Livelocks", "", "Times that such repairs went round without progress"),
    "joint_repairs": Metric("Joint repairs", "", "Deadlocks broken by repairing their hosts together"),
    "hosts_deadlocked": Metric("Hosts deadlocked", "", "In a deadlock or stuck behind one, on average"),
    "cables_down": Metric("Cables down", "", "On average"),
    "switches_down": Metric("Optical switches down", "", "On average"),
    "useful_steps": Metric("Useful steps", "", "Steps that the headline job kept"),
    "finish_days": Metric("Finished after", "days", "When the headline job's last copy finished"),
    "step_mean_s": Metric("Step time, mean", "s", "Over the headline job's steps"),
    "step_p50_s": Metric("Step time, P50", "s", "Half of its steps take longer"),
    "step_p99_s": Metric("Step time, P99", "s", "One step in 100 takes longer"),
    "step_p999_s": Metric("Step time, P99.9", "s", "One step in 1,000 takes longer"),
    "allreduce_mean_s": Metric("AllReduce time, mean", "s", "Over its steps, the hidden part included"),
    "comm_fraction": Metric(
        "AllReduce share", "%", "Of its step, the AllReduce that computing does not hide"
    ),
    "offset_gain": Metric("Offset gain", "%", "Step time that start offsets saved, less their pauses"),
    "offset_loss_share": Metric("Steps that offsets slowed", "%", "They would have been quicker with none"),
    "retunes": Metric("Retunes", "", "Times that it took new start offsets"),
    "energy_per_step_j": Metric("Energy a useful step", "J", "The headline job's own hosts, PUE included"),
    "energy_mwh": Metric("Energy", "MWh", "The whole fleet at the meter"),
    "mean_power_mw": Metric("Mean power", "MW", "At the meter"),
    "peak_power_mw": Metric("Peak power", "MW", "At the meter, with all that runs computing at once"),
    "power_swing_mw": Metric("Power swing", "MW", "The largest sudden change, as when a job stops"),
    "step_swing_mw": Metric("Step swing", "MW", "The most that one job swings by in each step or checkpoint"),
    "pue": Metric("PUE", RATIO, "Energy at the meter, over that before cooling"),
    "throttled_share": Metric("Throttled", "%", "Share of held accelerator-time run below full speed"),
    "cost_usd": Metric("Cost", "$", "Of the measured days, with hardware amortized"),
    "cost_per_useful_hour_usd": Metric("Cost a useful hour", "$", "All costs, over useful accelerator-hours"),
    "cost_per_step_usd": Metric(
        "Cost a useful step", "$", "The headline job's share of all costs, by time held"
    ),
}
