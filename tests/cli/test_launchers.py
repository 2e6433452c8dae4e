"""Sweeps on Hydra's launchers. Ray and Slurm start only where the network is nothing but loopback.

FLEETSIM_TEST_SLURM=1 adds a real Slurm; `with_slurm.sh` says what that needs.
"""

import json
import os
import pickle
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

from fleetsim.cli import hydra_bridge
from fleetsim.cli.launch import job, points, ray_jobs, rounds, slurm
from fleetsim.cli.launch.launchers import launcher_for
from tests.cli.sweeping import install_policy, rows
from tests.support import ROOT, skip_the_launcher

pytestmark = pytest.mark.slow

COMMANDS = [
    shlex.split(line)
    for line in re.findall(
        r"^\$ fleetsim (.*)", (ROOT / "docs/commands/launchers.md").read_text("utf-8"), flags=re.M
    )
]
ISOLATED = [
    *("unshare", "--map-root-user") * (os.name == "posix" and os.geteuid() != 0),
    *("unshare", "--net", "--pid", "--kill-child", "--mount-proc"),
    *("sh", "-c", 'ip link set lo up && "$@"', "sh"),
]
POLICY = """
import os, signal, time
from threadpoolctl import threadpool_info

def decide(view):
    slowdown = view.slow_hosts[0].slowdown
    os.write(1, b"a policy may chatter\\n")
    with open("seen.txt", "a") as seen:
        print(int(slowdown), os.getpid(), max(pool["num_threads"] for pool in threadpool_info()), file=seen)
    if os.path.exists("trouble"):
        if slowdown == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        if slowdown == 4:
            os.kill(os.getppid(), signal.SIGKILL)
        if slowdown > 3:
            time.sleep(600)
    return "keep"

make = lambda: decide
"""
FRAGILE = ("-m", "scenario=small.yaml", "policy.degraded=fragile")
SEEDS = ("-m", "scenario=small.yaml", "run.seed=1,2,3", "out=o")


def on(launcher):
    """The words for Hydra in the manual's first command with this launcher."""
    package, extra = hydra_bridge._PLUGINS[launcher]
    pytest.importorskip(f"hydra_plugins.{package}", reason=f"the extra '{extra}' is not installed")
    command = next(words for words in COMMANDS if f"hydra/launcher={launcher}" in words)
    return [word for word in command if "hydra" in word]


def isolation_for(launcher):
    if launcher not in ("ray", "submitit_slurm"):
        return []
    if launcher == "submitit_slurm" and not os.environ.get("FLEETSIM_TEST_SLURM"):
        pytest.skip("FLEETSIM_TEST_SLURM is not set")
    probe = subprocess.run(shlex.join([*ISOLATED, "true"]), shell=True, capture_output=True, text=True)
    if probe.returncode:
        pytest.skip(f"no network namespace can be made here: {probe.stderr.strip()}")
    return ISOLATED if launcher == "ray" else [*ISOLATED, ROOT / "tests/cli/with_slurm.sh"]


def seen():
    """The processes that ran each slowdown, and the most threads that any library had."""
    lines = [tuple(map(int, line.split())) for line in Path("seen.txt").read_text().splitlines()]
    return {s: {pid for own, pid, _ in lines if own == s} for s, _, _ in lines}, max(t for *_, t in lines)


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


@pytest.fixture
def fragile(fleetsim, tmp_path, monkeypatch):
    """The policy, on a machine that offers two cores."""
    install_policy(tmp_path, POLICY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")


@pytest.fixture
def workers(fleetsim, monkeypatch):
    """Stands in for Hydra. Each job passes through `workers.run(orders, names)`, in this process."""

    class Workers:
        run = staticmethod(points.run_points)

    def launch(task, count, *_):
        for number in range(count):
            pickle.loads(pickle.dumps(task))(number)

    monkeypatch.setattr(hydra_bridge, "launch", launch)
    monkeypatch.setattr(ray_jobs, "awaiting_all", nullcontext)
    monkeypatch.setattr(
        "fleetsim.report.sweep.page.sweep_page", lambda _: ""
    )  # It takes longer than the sweep.
    monkeypatch.setattr(job, "_run_process", lambda *work: Workers.run(*work))
    return Workers


@pytest.fixture
def fake_slurm(tmp_path, monkeypatch):
    """Sets what Slurm's commands do. Each leaves its arguments in NAME.txt."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")

    def define(**scripts):
        for name, script in scripts.items():
            (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >>{name}.txt\n{script}\n')
            (tmp_path / "bin" / name).chmod(0o755)

    define(sbatch="cp $1 job.sh; echo Submitted batch job 7", srun="", squeue="", scancel="", scontrol="")
    return define


@pytest.mark.parametrize("launcher", ["ray", "joblib", "submitit_local", "submitit_slurm"])
def test_lost_workers_cost_only_their_points_and_the_table_is_the_serial_one(
    fleetsim, fragile, monkeypatch, launcher
):
    """Slowdown 3 kills its own process, and 4 the launcher's worker."""
    Path("log.csv").write_text("host,start,end\na,30,31\n")
    sweep = (*FRAGILE, "replay.file=log.csv", "jobs.j.jitter=0.1", "faults.slow.slowdown=2,3,4")
    words, isolation = [*sweep, *on(launcher)], isolation_for(launcher)
    Path("trouble").touch()
    with tempfile.TemporaryDirectory() as home:  # A short path, since Ray puts sockets there.
        first = subprocess.run(
            [*isolation, sys.executable, "-m", "fleetsim", *words, "run.workers=4", "out=o", "--json"],
            env={**os.environ, "HOME": home, "RAY_TMPDIR": home, "RAY_ADDRESS": "local"},
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert first.returncode == 1, first.stderr
    healthy, killed, lost = (point["error"] for point in json.loads(first.stdout)["points"])
    assert healthy is None
    assert "killed by signal 9" in killed
    assert "worker was lost" in lost
    processes, threads = seen()
    assert threads == 1
    if launcher != "joblib":  # There the end of one worker is the end of all, which start again.
        assert [len(processes[slowdown]) for slowdown in (2, 3, 4)] == [1, 2, 2]

    Path("trouble").unlink()
    skip_the_launcher(monkeypatch)
    status, _, said = fleetsim(*sweep, "run.workers=1", "out=o")
    assert (status, "1 of 3 points are already done" in said) == (0, True)
    assert fleetsim(*sweep, "run.workers=1", "out=serial")[0] == 0
    assert Path("o/sweep.csv").read_bytes() == Path("serial/sweep.csv").read_bytes()


@pytest.mark.parametrize(
    ("launcher", "setting", "asked", "given"),
    [
        ("joblib", "n_jobs=2", 8, 1),
        ("submitit_local", "cpus_per_task=2", 8, 2),
        ("submitit_slurm", "cpus_per_task=3", "auto", 3),
        ("submitit_slurm", "cpus_per_task=3", 2, 2),
        ("submitit_slurm", "cpus_per_task=64", 8, 4),
        ("ray", "ray.remote.num_cpus=2", 8, 2),
    ],
)
def test_a_point_uses_only_the_cores_it_was_given(
    fleetsim, workers, fake_slurm, monkeypatch, launcher, setting, asked, given
):
    used = []

    def in_order(work, tasks, processes):
        used.append(processes)
        return map(work, tasks)

    monkeypatch.setattr("fleetsim.studies.workers.in_order", in_order)
    monkeypatch.setattr(points, "cpu_count", lambda: 4)
    words = ("scenario=small.yaml", f"run.workers={asked}", *on(launcher), f"hydra.launcher.{setting}")
    assert (fleetsim("-m", *words)[0], used) == (0, [given])


def test_submitit_starts_no_more_jobs_here_than_fit(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 7)
    assert launcher_for([*on("submitit_local"), "hydra.launcher.cpus_per_task=2"], Path()).most_jobs == 3


def test_a_job_carries_nothing_of_the_points(fleetsim, monkeypatch):
    sizes = []
    monkeypatch.setattr(hydra_bridge, "launch", lambda task, *_: sizes.append(len(pickle.dumps(task))))
    for count in (1, 20):
        fleetsim("-m", "scenario=small.yaml", f"run.seed=range({count})", "out=o", *on("joblib"))
    assert sizes[0] == sizes[-1]


def test_the_points_that_fall_with_a_joblib_pool_are_not_blamed(fleetsim, workers):
    """Here every point that is launched with the deadly one is under way when the pool breaks."""
    deadly = []

    def run(orders, _):
        deck = orders.inbox.share(0, 1)
        deadly.append(deck[-1])
        if deadly[0] not in deck:
            return points.run_points(orders, deck)
        for name in deck:
            orders.inbox.note(name)
        raise RuntimeError("the pool broke")

    workers.run = run
    assert fleetsim(*SEEDS, *on("joblib"))[0] == 1
    assert sorted(row["status"] for row in rows("o")) == ["failed", "ok", "ok"]


def test_a_worker_lost_before_any_point_began_costs_none(fleetsim, workers):
    def run(*_):
        workers.run = points.run_points
        raise RuntimeError("the pool broke")

    workers.run = run
    assert fleetsim(*SEEDS, *on("joblib"))[0] == 0


def test_workers_that_do_not_share_the_folder_are_found_out(fleetsim, workers, monkeypatch):
    def elsewhere(orders, *job_of):
        job.run_job(replace(orders, inbox=replace(orders.inbox, path=Path("absent"))), *job_of)

    monkeypatch.setattr(rounds, "run_job", elsewhere)
    monkeypatch.setattr(hydra_bridge, "launch", lambda task, *_: task(0))
    status, out, said = fleetsim(*SEEDS, *on("joblib"))
    assert (status, out) == (1, "")
    assert f"must be able to write in {Path('o').absolute()}" in said


def test_a_worker_with_other_software_runs_nothing_and_the_others_go_on(fleetsim, workers):
    unlucky = []

    def run(orders, names):
        unlucky.append(names)
        other = ["fleetsim 0.0.1", *orders.software[1:]]
        points.run_points(replace(orders, software=other) if names == unlucky[0] else orders, names)

    workers.run = run
    assert fleetsim(*SEEDS, *on("joblib"))[0] == 1
    *good, bad = sorted(row["error"] for row in rows("o"))
    assert good == ["", ""]
    assert "not fleetsim 0.0.1" in bad


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="it looks for processes in /proc")
def test_ending_the_command_ends_its_points(fragile):
    Path("trouble").touch()
    command = [sys.executable, "-m", "fleetsim", *FRAGILE, "faults.slow.slowdown=5", *on("submitit_local")]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as sweep:
        try:
            until(lambda: Path("seen.txt").exists() and Path("seen.txt").read_text().endswith("\n"))
        finally:
            sweep.send_signal(signal.SIGTERM)
    assert sweep.returncode == 130
    (pid,) = seen()[0][5]
    until(lambda: not os.path.exists(f"/proc/{pid}/cwd"))


def test_an_array_fits_slurms_limit_and_ctrl_c_cancels_it(fleetsim, fake_slurm, monkeypatch):
    def ctrl_c(_):
        raise KeyboardInterrupt

    fake_slurm(scontrol="echo 'MaxArraySize    = 2'")
    monkeypatch.setattr(slurm, "_is_queued", ctrl_c)
    status, _, said = fleetsim(*SEEDS, *on("submitit_slurm"))
    assert "--array=0-1%2" in Path("job.sh").read_text()
    assert (status, Path("scancel.txt").read_text()) == (130, "7\n")
    assert "Canceled Slurm job 7" in said


def test_a_sweep_outwaits_a_silent_controller_but_not_a_forgotten_job(fleetsim, fake_slurm):
    fake_slurm(squeue="[ $(wc -l <squeue.txt) -gt 1 ] && echo Invalid job id specified >&2; exit 1")
    status, _, said = fleetsim(*SEEDS, *on("submitit_slurm"))
    assert (status, len(Path("squeue.txt").read_text().splitlines())) == (1, 3)  # One for a second try.
    assert "without a trace" in said


@pytest.mark.parametrize(
    ("launcher", "word", "message"),
    [
        ("joblib", "hydra/launcher=slurm", "there is no 'slurm'"),
        ("joblib", "hydra/launcher=null", "hydra/launcher"),
        ("joblib", "hydra.launcher.njobs=2", "Did you mean 'n_jobs'?"),
        ("joblib", "hydra.launcher.n_jobs=many", "could not be converted to Integer"),
        ("joblib", "hydra.launcher.n_jobs=0", "n_jobs: should be 1 or more"),
        ("joblib", "hydra.launcher.prefer=speed", "prefer=speed"),
        ("ray", "hydra.launcher.ray.remote.num_cpus=0.5", "num_cpus: should be 1 or more"),
        ("submitit_local", "hydra.launcher.tasks_per_node=2", "would run several times"),
        ("submitit_local", "out=100%j", "as a pattern"),
        ("submitit_slurm", "hydra.launcher.partition=none", "invalid partition"),
    ],
)
def test_a_bad_setting_gets_one_line(fleetsim, fake_slurm, launcher, word, message):
    fake_slurm(sbatch="echo 'sbatch: error: invalid partition specified' >&2; exit 1")
    status, out, said = fleetsim("-m", "scenario=small.yaml", *on(launcher), word)
    assert (status, out, said.count("\n")) == (2, "", 1), said
    assert message in said


def test_slurm_must_be_at_hand(fleetsim, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, said = fleetsim(*SEEDS, *on("submitit_slurm"))
    assert (status, Path("o").exists()) == (2, False)
    assert "needs Slurm's sbatch" in said


def test_a_missing_plugin_names_its_extra(fleetsim, monkeypatch):
    monkeypatch.setitem(sys.modules, "hydra_plugins.hydra_submitit_launcher", None)
    status, _, said = fleetsim(*SEEDS, "hydra/launcher=submitit_local")
    assert (status, Path("o").exists()) == (2, False)
    assert 'pip install ".[slurm]"' in said


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[-1])
def test_the_manuals_commands_run(fleetsim, workers, fake_slurm, command):
    on(next(word for word in command if word.startswith("hydra/launcher=")).partition("=")[2])
    small = ("jobs.pretrain.checkpoint_min=10", "run.days=0.1", "run.warmup_days=0", "run.replicates=1")
    assert fleetsim(*command, *small)[0] == 0
