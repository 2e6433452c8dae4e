"""What a program may rely on, a line each. `python -m tests.released.interface` adds what is new."""

import csv
import dataclasses
import inspect
import io
import json
import re
import shlex
import shutil
import tempfile
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path

import fleetsim
from fleetsim.cli.main import main
from fleetsim.policies.registry import _BUILT_IN
from fleetsim.results.intervals import summarize
from fleetsim.scenario.shipped import shipped_experiments, shipped_files, shipped_topologies
from tests import nccl_logs
from tests.cli.test_imports import VERBS
from tests.scenario.test_every_key import keys_of

PINNED, FORMAT_1 = Path(__file__).with_name("interface.txt"), Path(__file__).with_name("format_1")
WITH_A_FOLDER = {
    "run": "scenario=busy.yaml run.events=true",
    "clusters": "scenario=sites.yaml",
    "sweep": "-m scenario=mine.yaml fleet.hosts=4,6",
    "compare": "compare scenario=mine.yaml faults.dead.fixed_by.reboot=0.5,0.9",
    "plan": "plan scenario=mine.yaml --vary fleet.hosts=4:5 --require availability>0.5",
    "explain": "explain scenario=mine.yaml +jobs.train.hosts=4",
    "exact": "exact scenario=mine.yaml",
    "risk": "risk scenario=mine.yaml faults.dead.rate_per_1000_host_days=9 --years 20",
}
_WITH_NONE = {
    "allreduce": "allreduce --hosts 8 --gbyte 1 --nics-down 1",
    "calibrate_faults": "calibrate faults synthetic_outages --hosts 256",
    "calibrate_jobs": "calibrate jobs synthetic_jobs --hosts 128",
    "calibrate_nccl": "calibrate nccl nccl.log",
    "comm": "comm --job-slowdown 1.1 --comm-slowdown 1.8:2.4 --scenario tpu_pod",
    "offsets": """offsets --workers '{"0": 9, "1": 8}' --copy-us 1 --workers-per-link 2""",
    "report": "report run",
    "scenarios": "scenarios",
}
_ENTRY = summarize([1.0], 1.0, 0.0, paired=False).keys()


def interface():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for path in FORMAT_1.glob("*.*"):
            shutil.copy(path, folder)
        Path("nccl.log").write_text(nccl_logs.log())
        return {*_python(), *_flags(), *_names(), *_outputs()}


def _python():
    for name in fleetsim.__all__:
        yield f"python {name}"
        if inspect.isfunction(thing := getattr(fleetsim, name)):
            yield from _arguments(name, thing)
        elif dataclasses.is_dataclass(thing):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(thing))
        if inspect.isclass(thing) and name not in ("Scenario", "Federation") and "Error" not in name:
            own = set(dir(thing)) - set(dir(tuple))
            yield from (f"python {name}.{each}" for each in own if not each.startswith("_"))


def _arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        yield f"python {name}({argument.name})"
        if argument.kind is argument.POSITIONAL_OR_KEYWORD:
            yield f"python {name}({argument.name}) is at {place}"
        if argument.default is not argument.empty:
            yield f"python {name}({argument.name}) = {argument.default!r}"


def _printed(command):
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        assert main(shlex.split(command)) == 0, command
    return text.getvalue()


def _flags():
    for verb in VERBS:
        options = " ".join(re.findall(r"^  (-.*?)(?:  |$)", _printed(f"{verb} --help"), flags=re.M))
        yield from (
            " ".join(["flag", *verb.split(), flag]) for flag in re.findall(r"(?<!\S)-[\w-]+", options)
        )


def _names():
    yield from (f"key {key}" for key in keys_of(fleetsim.Scenario))
    own = set(keys_of(fleetsim.Federation)) - {f"clusters.NAME.{key}" for key in keys_of(fleetsim.Scenario)}
    yield from (f"key {key}" for key in own)
    yield from (f"policy {kind} {name}" for kind, names in _BUILT_IN.items() for name in names)
    yield from (
        f"shipped {name}" for name in (*shipped_files(), *shipped_experiments(), *shipped_topologies())
    )


def _outputs():
    for kind, command in WITH_A_FOLDER.items():
        yield from _fields(f"json {kind} ", json.loads(_printed(f"{command} out={kind} --json")))
        result = fleetsim.load_result(kind)
        yield from (f"python {type(result).__name__}.{name}" for name in vars(result) if name[0] != "_")
        for path in Path(kind).glob("*.*"):
            yield f"file {kind} {path.name}"
            if path.suffix == ".csv" and kind != "clusters":
                titles = next(csv.reader(path.read_text("utf-8").splitlines()))
                yield from (f"columns {kind} {path.name} {title}" for title in titles)
    for kind, command in _WITH_NONE.items():
        yield from _fields(f"json {kind} ", json.loads(_printed(f"{command} --json")))
    yield from (f"json entry .{field}" for field in _ENTRY)


def _fields(path, value):
    """The rows of a table share their fields. Those that a number names come and go by luck."""
    if isinstance(value, dict) and value and value.keys() != _ENTRY:
        shapes = {tuple(inner) if isinstance(inner, dict) else None for inner in value.values()}
        is_table = len(value) > 5 and len(shapes) == 1 and None not in shapes
        for key, inner in value.items():
            yield (name := f"{path}.{'N' if key.isdigit() else key}")
            yield from _fields(f"{path}.*" if is_table else name, inner)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from _fields(f"{path}[]", item)
    else:
        yield path


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | interface())), "utf-8")
