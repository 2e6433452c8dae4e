"""`compare`, `plan` and `explain` from the command line."""

import json
import shlex
from pathlib import Path

import pytest

PLAN = "plan scenario=small.yaml run.max_replicates=10 --vary faults.slow.slowdown=1:3"
COMMANDS = {
    "compare": "compare scenario=small.yaml policy.degraded=keep,evict",
    "plan": f"{PLAN} --require goodput>=0.8 --maximize faults.slow.slowdown",
    "explain": "explain scenario=small.yaml policy.degraded=evict "
    "jobs.j.restart_min=60 faults.slow.detect_h=1",
}


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_folder_is_written_once_and_never_overwritten(fleetsim, kind):
    words = [*COMMANDS[kind].split(), "out=it"]
    status, printed, _ = fleetsim(*words, "--json")
    assert (status, printed) == (0, Path(f"it/{kind}.json").read_text("utf-8"))
    Path(f"it/{kind}.csv").unlink()
    assert "it/report.html" in fleetsim(*words)[1]
    assert Path(f"it/{kind}.csv").is_file()
    status, _, error = fleetsim(*words, "run.seed=1")
    assert (status, "another scenario" in error) == (2, True)
    assert Path(f"it/{kind}.json").read_text("utf-8") == printed


def test_the_screens_give_the_answer(fleetsim):
    screens = {kind: fleetsim(*command.split())[1] for kind, command in COMMANDS.items()}
    assert "policy.degraded=evict is better than policy.degraded=keep in goodput." in screens["compare"]
    assert "Choose faults.slow.slowdown=1.25:" in screens["plan"]
    assert "Fix first: restart of j, for +1.04 pt in goodput." in screens["explain"]
    assert len(list(Path("outputs").iterdir())) == 3


def test_compare_takes_scenarios(fleetsim):
    Path("other.yaml").write_text("extends: small.yaml\npolicy: {degraded: evict}")
    [difference] = json.loads(fleetsim("compare", "scenario=small.yaml,other.yaml", "--json")[1])[
        "differences"
    ]
    assert (difference["overrides"], difference["metrics"]["goodput"]["mean"]) == (
        {"scenario": "other.yaml"},
        0.5,
    )


def test_a_plan_that_nothing_passes_is_no_error(fleetsim):
    words = "plan scenario=small.yaml --vary jobs.j.hosts=3,4 --require goodput>=0.9 out=it"
    status, out, _ = fleetsim(*words.split(), "--json")
    assert (status, json.loads(out)["feasible"]) == (0, False)
    assert "stragglers" in json.loads(out)["reason"]
    assert (Path("it/scenario.yaml").exists(), Path("it/closest/scenario.yaml").exists()) == (False, True)


def test_the_varied_keys_may_be_what_makes_a_scenario_valid(fleetsim):
    words = "plan scenario=small.yaml jobs.j.hosts=9 --vary fleet.hosts=9:12 --require goodput>=0.1 --json"
    assert json.loads(fleetsim(*words.split())[1])["choice"] == {"fleet.hosts": 9}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("compare scenario=small.yaml", "compare: takes 2 to"),
        ("compare run.seed=1,2", "scenario: is required"),
        ("compare scenario=small.yaml run.seed=1,2 hydra/launcher=joblib", "hydra/launcher: is for -m"),
        ("compare scenario=small.yaml run.seed=1,2 run.precision.godput=1", "Did you mean 'goodput'"),
        ("scenario=small.yaml run.precision.godput=1", "run.precision: there is no metric"),
        ("scenario=small.yaml run.warmup_days=soon", "run.warmup_days: should be"),
        ("explain scenario=small.yaml", "has 0 fault rates and times"),
        ("explain scenario=tpu_pod --by speed", "--by: there is no metric"),
        ("explain scenario=tpu_pod --by utilization", "cannot rank fixes"),
        ("explain scenario=tpu_pod run.seed=1,2", "Run explain once for each value"),
        ("plan scenario=small.yaml --require goodput>=1", "--vary: takes 1 to"),
        (PLAN, "--require: is needed"),
        (f"{PLAN} --require goodput", "is not a requirement"),
        (f"{PLAN} --require goodput>=90", "Write 0.9 or 90%"),
        (f"{PLAN} --require goodput>=0.9@95", "above 0 and below 100%"),
        (f"{PLAN} --require goodput>=0.9@95%", "run.max_replicates: 10 are too few"),
        (f"{PLAN} --require godput>=0.9", "Did you mean 'goodput'"),
        (f"{PLAN} --require worst_week_goodput>=0.9", "7 days or more"),
        (f"{PLAN} --minimize fleet.hosts", "is no varied key and no metric"),
        (f"{PLAN} --minimize cost_usd", "nothing has a price"),
        ("scenario=small.yaml run.precision=0.1", "as in run.precision.goodput"),
        ("compare scenario=small.yaml fault_rate_factor=1,2", "plan --vary alone"),
        (f"{PLAN} --minimize cost_usd --maximize goodput", "one objective"),
        (f"{PLAN} --vary faults.slow.slowdown=1,2", "is given twice"),
        (f"{PLAN} --vary fleet.hosts=4", "write KEY=LOW:HIGH"),
        (f"{PLAN} --vary fleet.hosts=8:4", "the low end comes first"),
        (f"{PLAN} --vary fleet.hosts=4:8:0", "step should be above 0"),
        (f"{PLAN} --vary fleet.hosts=4:8:0.5", "takes whole numbers"),
        (f"{PLAN} --vary fleet.hosts=4:1e999", "numbers of at most"),
        (f"{PLAN} --vary fleet.hosts=1:8", "At the choice"),
        (f"{PLAN} --vary fleet.host=4:8", "Did you mean 'hosts'"),
        (f"{PLAN} --vary run.seed=1:8", "is not a choice about the fleet"),
        (f"{PLAN} --vary fault_rate_factor=1:2", "no fault of this scenario has a rate"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(fleetsim, command, said):
    status, out, error = fleetsim(*shlex.split(command))
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert said in error
    assert not Path("outputs").exists()


def test_runs_that_chose_their_own_size_get_their_page_again(fleetsim):
    fleetsim("scenario=small.yaml", "run.precision.goodput=0.1", "run.warmup_days=auto", "out=run")
    fleetsim(*COMMANDS["plan"].split(), "out=plan")
    page = Path("run/report.html").read_bytes()
    assert [fleetsim("report", folder)[0] for folder in ("run", "plan/confirmation")] == [0, 0]
    assert Path("run/report.html").read_bytes() == page
