import json
import re
from pathlib import Path

import pytest

from tests.support import ROOT

WORKERS = '{"0": 12000, "1": 11800, "2": 15500, "3": 12500}'
SHARED = ("--copy-us", "100", "--workers-per-link", "4")


@pytest.mark.parametrize("method", ["exact", "ridge"])
def test_json_from_a_log(fleetsim, method):
    records = [{"rank": int(rank), "time_us": time_us} for rank, time_us in json.loads(WORKERS).items()]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    status, out, err = fleetsim("offsets", "-l", "log.jsonl", *SHARED, "--method", method, "--json")
    result = json.loads(out)
    assert (status, err, result["method"]) == (0, "", method)
    assert (result["gain_us"], result["baseline_tail_us"], result["best_tail_us"]) == (300, 15500, 15200)
    assert result["best_schedule"][result["straggler"]] == 0
    assert result["pressure_workers"] == ["0", "1", "3"]
    page = (ROOT / "docs/commands/offsets.md").read_text("utf-8")
    assert [key for key in result if f"`{key}`" not in page] == []


def test_the_screen_names_the_straggler_and_the_delays(fleetsim):
    _, out, _ = fleetsim("offsets", "-w", WORKERS, *SHARED)
    for line in (
        "Straggler +rank 2",
        "Pressure workers +0, 1, 3",
        r"Modeled gain +300 us, 1\.935%",
        "3 +100",
    ):
        assert re.search(f"^{line} *$", out, flags=re.M)


def test_with_no_sharing_the_screen_says_why_and_what_if(fleetsim):
    status, out, _ = fleetsim("offsets", "--workers", WORKERS)
    assert status == 0
    assert "No shared link was declared" in out
    assert re.search(r"4 MB of input at 25 GB/s +160 +480 +3\.097%", out)
    assert "assumptions" in out


def test_a_long_schedule_is_cut_short(fleetsim):
    workers = json.dumps({rank: 9000 if rank else 20000 for rank in range(40)})
    _, out, _ = fleetsim("offsets", "-w", workers, "--copy-us", "10", "--workers-per-link", "40")
    assert "16 and 23 more" in out
    assert "15 more are delayed" in out


def test_names_stay_text(fleetsim):
    _, out, _ = fleetsim("offsets", "-w", json.dumps({"[red]a": 900, "[/b]\x1b[2J": 500}), *SHARED)
    assert ("[red]a" in out, out.count("[/b]"), "\x1b" in out) == (True, 2, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "--logs"),
        (("-w", WORKERS, "-l", "bad.json"), "not allowed with"),
        (("-l", "absent.json"), "absent.json: cannot be read"),
        (("-l", "bad.json"), "bad.json, entry 1: step_time should be"),
        (("-w", ""), "--workers: is empty"),
        (("-w", "{0: 5}"), "--workers, line 1: is not valid JSON"),
        (("-w", WORKERS, "--copy-us", "100"), "--copy-us and --workers-per-link go together"),
        (("-w", WORKERS, *SHARED, "--copy-us", "nan"), "--copy-us should be"),
        (
            ("-w", WORKERS, *SHARED, "--copy-us", "4000"),
            "--workers: rank '0' took 12000 us, but with --copy-us",
        ),
        (("-w", WORKERS, *SHARED, "--workers-per-link", "0"), "--workers-per-link: should be"),
        (("-w", WORKERS, "--method", "best"), "--method: 'best' is not a method"),
    ],
)
def test_bad_input_is_one_line_and_status_2(fleetsim, flags, message):
    Path("bad.json").write_text('[{"rank": 0, "step_time": NaN}]')
    status, out, err = fleetsim("offsets", *flags, "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
