"""Help and refusals come back before the heavy libraries load."""

import json
import subprocess
import sys

VERBS = ("", "allreduce", "calibrate", "calibrate faults", "calibrate jobs", "calibrate nccl", "comm")
VERBS += ("compare", "exact", "explain", "offsets", "plan", "report", "risk", "scenarios")
ON_A_SCENARIO = ("", "-m", "compare run.seed=1,2", "exact", "explain", "risk")
ON_A_SCENARIO += ("plan --vary parts.tray.stock=0:4 --require goodput>0.9",)
REFUSED = (
    *(
        f"{verb} scenario=tpu_pod {mistake}"
        for verb in ON_A_SCENARIO
        for mistake in ("fleet.hosts=-1", "policy.degraded=nobody", "replay.file=absent", "out=taken")
    ),
    "allreduce --hosts 0 --gbyte 1",
    "calibrate faults absent --hosts 3",
    "calibrate jobs absent",
    "calibrate nccl absent",
    "comm --job-slowdown 0 --comm-slowdown 2",
    "offsets --logs absent",
    "plan scenario=tpu_pod --vary parts.tray.stock=0:4 --require nonsense",
    "report taken",
)
SCRIPT = """
import contextlib, io, json, sys
from fleetsim.cli.main import main

for command in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()):
        try:
            status = main(command.split())
        except SystemExit as stop:
            status = stop.code
    print(json.dumps([status, sorted({"pandas", "plotly", "scipy"} & sys.modules.keys())]))
"""


def test_only_work_imports_pandas_scipy_or_plotly(tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes.txt").touch()
    expected = {f"{verb} --help": [0, []] for verb in VERBS} | {command: [2, []] for command in REFUSED}
    work = "scenario=tpu_pod run.days=1 run.replicates=2"
    argv = [sys.executable, "-c", SCRIPT, *expected, work]
    lines = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()
    *light, (_, loaded) = map(json.loads, lines)
    assert dict(zip(expected, light, strict=True)) == expected
    assert {"plotly", "scipy"} <= set(loaded)
