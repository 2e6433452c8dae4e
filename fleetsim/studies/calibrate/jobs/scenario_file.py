"""A fit of a job log as the text of a scenario."""

from collections.abc import Iterator, Mapping
from typing import Any

from fleetsim.scenario.queue import NODE_FAIL
from fleetsim.studies.calibrate.jobs.fleet import Hardware
from fleetsim.studies.calibrate.jobs.sections import CYCLES, REMEDY
from fleetsim.studies.calibrate.writing import comment_lines, flow, setting_line
from fleetsim.version import FORMAT


def scenario_text(result: Mapping[str, Any], hardware: Hardware, log_name: str) -> str:
    log, sections = result["log"], result["scenario"]
    notes = [
        f"Fitted by `fleetsim calibrate jobs` to {log_name!a}: {log['jobs']:,} jobs "
        f"in {log['days']:.1f} days.",
        *(f"Miss: {miss}" for miss in result["check"]["misses"]),
        *(f"Warning: {warning}" for warning in result["warnings"]),
    ]
    lines = [*comment_lines(notes), f"format: {FORMAT}"]
    if "extends" in sections:
        lines.append(setting_line(0, "extends", sections["extends"], "all faults and repairs come from here"))
    meanings = {"days": "assumption", "warmup_days": "for the long jobs to build up", **hardware.origins}
    for name in (name for name in ("fleet", "run") if name in sections):
        lines += ["", f"{name}:", *(setting_line(1, k, v, meanings[k]) for k, v in sections[name].items())]
    if "faults" in sections:
        lines += ["", *_fault_lines(result["failures"], sections)]
    return "\n".join([*lines, "", *_queue_lines(result)]) + "\n"


def _fault_lines(failures: Mapping[str, Any], sections: Mapping[str, Any]) -> Iterator[str]:
    rate, fault = failures["rate_per_1000_host_days"], sections["faults"][NODE_FAIL]
    twice = (
        "A fault log of the same hosts holds these failures too. To use one, do not add `extends` here, "
        "which would count them twice: fit again with --extends."
    )
    yield from (*comment_lines([twice]), "faults:", f"  {NODE_FAIL}:")
    evidence = f"{failures['failures']:,} NODE_FAIL rows; 95%: {rate['low']:.3g} to {rate['high']:.3g}"
    yield setting_line(2, "rate_per_1000_host_days", fault["rate_per_1000_host_days"], evidence)
    yield from (setting_line(2, "fixed_by", fault["fixed_by"]), "repair:", "  remedies:")
    yield setting_line(2, REMEDY, sections["repair"]["remedies"][REMEDY], "assumption")


def _queue_lines(result: Mapping[str, Any]) -> Iterator[str]:
    ideal = (
        "Checkpoints are ideal, so a crash loses no work: logged run times already hold the work that was "
        "redone. To study checkpoints, add checkpoint_min and restart_min to a class."
    )
    yield from (*comment_lines([ideal]), "queue:", "  classes:")
    for number, fit in enumerate(result["classes"]):
        meanings = {
            "jobs_per_day": f"{fit['jobs']:,} in the log, {fit['unfinished']:,} of them unfinished",
            "max_run_h": "the longest in the log",
            "stress": "failures are not in proportion to hosts",
        }
        yield f"    {fit['name']}:"
        for key, value in result["scenario"]["queue"]["classes"][fit["name"]].items():
            if key in CYCLES:
                yield f"      {key}: *{key}" if number else f"      {key}: &{key} {flow(value)}"
            else:
                yield setting_line(3, key, value, meanings.get(key, ""))
