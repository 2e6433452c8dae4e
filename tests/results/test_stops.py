"""A full disk, Ctrl-C or a kill at every step of writing, and two commands with one `out`.

FLEETSIM_EVERY_COMMAND=1 takes every command through the same, which takes minutes.
"""

import errno
import io
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name

import pytest

import fleetsim
from fleetsim.api.arguments import axis_of
from fleetsim.cli.main import main
from fleetsim.results import atomic, folder, run_folder
from fleetsim.results.locks import locked
from fleetsim.results.sweep_folder import SweepFolder
from fleetsim.scenario.loading import to_data
from fleetsim.studies import sweeps
from fleetsim.studies.stored_sweep import complete
from tests import nccl_logs
from tests.cli.sweeping import install_policy
from tests.report.kinds import FLEET
from tests.support import at, run, skip_the_launcher, write_scenario

COMMANDS = {
    "run": "scenario=../s.yaml run.events=true replay.file=../log.csv out=out",
    "sweep": "-m scenario=../s.yaml run.seed=1,2 out=out",
    "compare": "compare scenario=../s.yaml fleet.hosts=5,6 out=out",
    "explain": "explain scenario=../s.yaml out=out",
    "plan": "plan scenario=../s.yaml --vary fleet.hosts=5:6 --require availability>=0.5 out=out",
    "exact": "exact scenario=../s.yaml out=out",
    "risk": "risk scenario=../s.yaml faults.dead.rate_per_1000_host_days=1 --years 20 out=out",
    "allreduce": "allreduce --hosts 4 --gbyte 1 --plot out/page.html",
    "faults": "calibrate faults synthetic_outages --hosts 256 --out out/fit.yaml",
    "jobs": "calibrate jobs synthetic_jobs --out out/fit.yaml",
    "nccl": "calibrate nccl ../nccl.log --out out/fit.yaml",
    "report": "report out",
}
DEAR = (
    "report.run.page.run_page",
    "report.sweep.page.sweep_page",
    "report.answers.pages.page_of",
    "report.risk.page.risk_page",
    "studies.risk.study.assess",
    "studies.compare.Comparison.answer",
    "studies.explain.Explanation.answer",
    "studies.plan.study.Plan.answer",
    "studies.calibrate.faults.study.study",
)
"""They write nothing, so their first answer serves for every try."""
STOPS = ("full disk", "ctrl-c", "kill")


def once(function):
    kept = []

    def call(*arguments):
        kept[:] = kept or [function(*arguments)]
        return kept[0]

    return call


class Killed(BaseException):
    pass


@contextmanager
def stopping(how, step):
    """A full disk stays full, and after a kill nothing is cleaned up. Yields the calls that were stopped."""
    steps, stopped, truncate = itertools.count(), [], os.ftruncate

    def guarded(name, real):
        def call(*arguments, **keywords):
            if how == "full disk" and name in ("unlink", "rmdir"):
                return real(*arguments, **keywords)
            if name == "mkdir" and os.path.isdir(arguments[0]):
                return real(*arguments, **keywords)
            if (number := next(steps)) < step or (how == "ctrl-c" and number > step):
                return real(*arguments, **keywords)
            stopped.append(name)
            if name == "fsync":
                truncate(arguments[0], os.fstat(arguments[0]).st_size // 2)
            if how == "full disk":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            raise KeyboardInterrupt if how == "ctrl-c" else Killed

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("mkdir", "fsync", "rename", "replace", "link", "unlink", "rmdir"):
            patch.setattr(os, name, guarded(name, getattr(os, name)))
        yield stopped


def files_in(path):
    """Those that a user sees."""
    found = {each.relative_to(path): each for each in path.rglob("*") if each.is_file()}
    return {name: each.read_bytes() for name, each in found.items() if ".fleetsim-" not in str(name)}


def assert_survives(how, write, out, prepare=lambda: None):
    """`write` fills `out`, and returns an exit status or raises. Returns how many steps it took."""

    def afresh():
        shutil.rmtree(out.parent)
        out.parent.mkdir()
        os.chdir(out.parent)
        prepare()

    afresh()
    before = files_in(out)
    assert not write()
    whole = files_in(out)
    for step in itertools.count():
        afresh()
        status = None
        with (
            stopping(how, step) as stopped,
            suppress(OSError, KeyboardInterrupt, Killed, fleetsim.InputError),
        ):
            status = write() or 0
        left = files_in(out)
        left.pop(Path(folder.UNFINISHED), None)
        assert [name for name in left if left[name] not in (whole[name], before.get(name))] == []
        if status == 0 or {Path(name) for name in folder.SUMMARIES.values()} & set(left):
            assert set(left) == set(whole)
        elif not before:
            with pytest.raises(fleetsim.InputError):
                fleetsim.load_result(out)
        assert not write()
        is_whole = files_in(out) == whole
        assert is_whole
        if not stopped:
            break
    return step


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "work").mkdir()
    return tmp_path / "work" / "out"


@pytest.fixture(scope="module")
def records():
    return [run(FLEET, run={"days": 1, "seed": seed})._record for seed in range(2)]


@pytest.mark.parametrize("how", STOPS)
@pytest.mark.parametrize("exists", [False, True])
def test_a_stopped_save_is_whole_or_no_result_and_can_be_repeated(records, out, how, exists):
    files = run_folder.files_of(records[0]) | {"inputs/log.csv": "a", folder.REPORT: "page"}
    steps = assert_survives(
        how,
        lambda: folder.save(out, "run", records[0].details["fingerprint"], files),
        out,
        lambda: exists and out.mkdir(),
    )
    assert steps > 2 * len(files)


@pytest.mark.parametrize("how", STOPS)
def test_new_files_are_whole_or_absent(out, how):
    assert (
        assert_survives(how, lambda: atomic.write_new_files({out / "a": "one", out / "b": "two"}, "out"), out)
        > 4
    )


@pytest.mark.slow
@pytest.mark.parametrize("how", STOPS)
def test_a_sweep_resumes_from_any_step(records, out, monkeypatch, how):
    """Its points are simulated once, beforehand, and keep just the files that resuming reads."""
    points = sweeps.plan_points({None: to_data(records[0].scenario)}, [axis_of("run.seed", [0, 1])], {})
    files = [
        {name: run_folder.files_of(each)[name] for name in (folder.DETAILS, run_folder.SUMMARY)}
        for each in records
    ]
    monkeypatch.setattr(run_folder, "files_of", lambda record: dict(files[record.scenario.run.seed]))
    swept = SweepFolder(out)

    def save(runs):
        for each in runs:
            swept.save_point(each.fingerprint, records[each.run.seed])

    assert assert_survives(how, lambda: complete(swept, points, save, lambda rows: "page") and 0, out) > 25


@pytest.mark.parametrize("how", STOPS)
@pytest.mark.parametrize("verb", COMMANDS if "FLEETSIM_EVERY_COMMAND" in os.environ else ["nccl"])
def test_a_stopped_command_leaves_whole_files_and_can_be_repeated(tmp_path, out, monkeypatch, verb, how):
    skip_the_launcher(monkeypatch)
    for name in DEAR if verb != "nccl" else ():
        monkeypatch.setattr(f"fleetsim.{name}", once(resolve_name(f"fleetsim.{name}")))
    (tmp_path / "log.csv").write_text("host,start,end\na,1,20\n")
    (tmp_path / "nccl.log").write_text(nccl_logs.log())
    write_scenario(tmp_path / "s.yaml", **FLEET, run={"days": 2, "replicates": 2, "max_replicates": 10})

    def prepare():
        if verb == "report":
            main(COMMANDS["exact"].split())
            (out / folder.REPORT).write_text("the old page")

    steps = assert_survives(how, lambda: main(COMMANDS[verb].split()), out, prepare)
    assert steps > 1
    print(f"{verb}, {how}: {steps} steps")


def test_moves_are_not_finished_in_a_folder_that_was_changed_since(out):
    files = {"a.csv": "a", "b.csv": "b", "summary.json": "{}"}
    for step in itertools.count():
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        with stopping("kill", step), suppress(Killed):
            atomic.write_folder(out, files)
        if atomic.entries(out):
            break
    (out / "a.csv").unlink()
    atomic.finish_moves(out)
    assert atomic.entries(out) == []


def at_once(monkeypatch, *writes):
    """Each has found `out` free and made its files before any puts them in place. Returns their refusals."""
    barrier, write, waited = threading.Barrier(len(writes), timeout=60), atomic._write, threading.local()

    def write_together(*arguments):
        write(*arguments)
        if not vars(waited):
            waited.once = True
            barrier.wait()

    with monkeypatch.context() as patch, ThreadPoolExecutor(len(writes)) as pool:
        patch.setattr(atomic, "_write", write_together)
        return [future.exception() for future in [pool.submit(each) for each in writes]]


@pytest.mark.parametrize("exists", [False, True])
def test_of_two_runs_with_one_out_one_is_refused(records, out, monkeypatch, exists):
    for attempt in (out / str(number) for number in range(5)):
        (attempt if exists else out).mkdir(parents=True, exist_ok=True)
        errors = at_once(
            monkeypatch, *(lambda r=r, to=attempt: run_folder.save(r, to, "page") for r in records)
        )
        winner = errors.index(None)
        assert "holds the result of another scenario" in str(errors[1 - winner])
        assert fleetsim.load_result(attempt).summary == records[winner].summary
    assert not list(out.rglob(".fleetsim-*"))


def test_files_appear_in_a_folder_only_under_its_lock(records, out):
    out.mkdir()
    with ThreadPoolExecutor(1) as pool, locked(out):
        saving = pool.submit(run_folder.save, records[0], out, "page")
        with pytest.raises(TimeoutError):
            saving.result(timeout=0.2)
        (out / "theirs.txt").touch()
    assert "holds other files" in str(saving.exception())
    assert atomic.entries(out) == ["theirs.txt"]


def test_of_two_fits_with_one_out_one_is_refused(out, monkeypatch):
    errors = at_once(monkeypatch, *(lambda t=t: atomic.write_new_file(out, t, "--out") for t in "ab"))
    assert out.read_text() == "ab"[errors.index(None)]
    assert "already exists" in str(errors[1 - errors.index(None)])


WAITING = """
import sys

def make():
    def decide(view):
        if view.slow_hosts[0].slowdown == 3 and "wait" in sys.stdin.readline():
            print("waiting", flush=True)
            sys.stdin.readline()
        return "keep"
    return decide
"""


@pytest.mark.slow
def test_a_running_sweep_keeps_others_out_and_resumes_after_a_signal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    install_policy(tmp_path, WAITING)
    slow = {
        "faults": {"slow": {"effect": "straggle"}},
        "incidents": at((0, "slow", 0)),
        "jobs": {"j": {"hosts": 1}},
    }
    write_scenario(tmp_path / "s.yaml", **slow, fleet={"hosts": 2}, run={"days": 1, "replicates": 1})
    words = ["-m", "scenario=s.yaml", "faults.slow.slowdown=2,3", "out=out"]
    command = [sys.executable, "-m", "fleetsim", *words, "policy.degraded=fragile"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as sweep:
        print("wait", file=sweep.stdin, flush=True)
        assert sweep.stderr.readline() == "waiting\n"
        assert main(words) == 2
        assert "another command is writing in out" in capsys.readouterr().err
        sweep.send_signal(signal.SIGTERM)
        assert (sweep.wait(60), sweep.stderr.read()) == (
            130,
            "To resume, repeat the command with out=out\nfleetsim: interrupted.\n",
        )
    with pytest.raises(fleetsim.InputError, match="has not ended"):
        fleetsim.load_result("out")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setattr("fleetsim.report.sweep.page.sweep_page", lambda rows: "page")
    assert main([*words, "policy.degraded=fragile"]) == 0
    assert "1 of 2 points are already done" in capsys.readouterr().err
