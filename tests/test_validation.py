"""The validation page: its verdicts, its command, and that its cases still run."""

import math
import re
import shutil

import pytest

from benchmarks.validation import allreduce, fabric_energy, llama3, meta, nccl_logs, tpu_goodput
from benchmarks.validation.case import Case, Table, side_by_side
from benchmarks.validation.command import CASES, PAGE, main
from benchmarks.validation.comparison import Basis, Comparison, Estimate, Reference, Verdict
from benchmarks.validation.page import render
from benchmarks.validation.public_data import FAULT_TRACE
from benchmarks.validation.runs import Runner
from tests.support import ROOT, public_data

FILES = {file for case in CASES for file in case.files}


def compared(low, high, reference, **more):
    return Comparison("Stops", reference, Estimate((low + high) / 2, low, high), Basis.INDEPENDENT, **more)


def verdicts(blocks):
    cells = (cell for block in blocks if isinstance(block, Table) for row in block.rows for cell in row)
    return {cell.what: cell for cell in cells if isinstance(cell, Comparison)}


def section(page, title):
    return page.split(f"\n## {title}\n")[1].split("\n## ")[0]


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "validation.md"
    path.write_text("As it was")
    return path


@pytest.mark.parametrize(
    ("low", "high", "reference", "verdict", "gap_pct"),
    [
        (49.6, 50.4, Reference.rounded(50, 1), Verdict.AGREES, 0),
        (50.4, 51.6, Reference.rounded(50, 1), Verdict.NOISE, 2),
        (50.6, 51.4, Reference.rounded(50, 1), Verdict.MISSES, 2),
        (80, 82, Reference(low=90), Verdict.MISSES, -10),
        (91, 99, Reference(low=90), Verdict.AGREES, 0),
        (6, 6, Reference(high=3), Verdict.MISSES, 100),
    ],
)
def test_a_verdict_follows_from_the_two_ranges(low, high, reference, verdict, gap_pct):
    row = compared(low, high, reference)
    assert (row.verdict, row.gap_pct) == (verdict, pytest.approx(gap_pct))


def test_a_count_stands_for_the_poisson_means_that_allow_it():
    assert Reference.counted(10) == pytest.approx((4.795, 18.390, 10), abs=0.001)


def test_nan_gets_no_verdict():
    with pytest.raises(ValueError, match="no estimate"):
        compared(math.nan, math.nan, Reference(low=90))


def test_the_page_counts_verdicts_in_any_table_and_explains_only_misses(page):
    over_90 = Reference(low=90)
    blocks = [
        side_by_side([compared(91, 93, over_90, unit="%", if_missed="Not needed.")]),
        Table(
            ("A", "B"),
            [("x", compared(45, 45, over_90, if_missed="Bad weeks.")), ("y", compared(9, 9, over_90))],
        ),
    ]
    assert main([str(page.parent), "--out", str(page)], [Case("Our fleet's log", lambda *_: blocks)]) == 0
    text = page.read_text("utf-8")
    assert "| [Our fleet's log](#our-fleets-log) | 1 agrees, 2 miss |  |  |" in text
    assert "| Stops | over 90% | 92.0% (91.0 to 93.0) | independent | agrees |" in text
    assert "| x | **misses**, -50% [1] |\n| y | **misses**, -90% [2] |" in text
    assert re.findall(r"Likely reason (.*)", text) == ["[1].** Bad weeks.", "[2].** None is known."]


def test_wrapping_starts_no_list():
    text = render({"Sums": ["hosts - 1 " * 100, "up to 6. " * 100]}, [])
    assert re.findall(r"^(?:-|6\.) .*", text, flags=re.M) == []


def test_a_fenced_block_keeps_its_lines():
    assert "\n```sh\none\ntwo\n```\n" in render({"Code": ["```sh\n    one\n    two\n    ```"]}, [])


@pytest.mark.parametrize("out", [".", "validation.md/below.md"])
def test_a_page_that_cannot_be_written_is_refused_before_any_run(page, capsys, out):
    case = Case("Never", lambda *_: pytest.fail("It ran."))
    assert main([str(page.parent), "--out", str(page.parent / out)], [case]) == 2
    assert capsys.readouterr().err.startswith("--out: ")


def test_missing_files_get_one_message_with_their_sources(page, capsys):
    assert main([str(page.parent), "--out", str(page)]) == 2
    message = capsys.readouterr().err
    assert [file for file in FILES if message.count(file.name) != 1 or file.commit not in message] == []
    assert page.read_text() == "As it was"


def test_the_help_and_the_page_say_where_to_get_each_file(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"])
    for text in (capsys.readouterr().out, PAGE.read_text("utf-8")):
        assert [file for file in FILES if file.repository not in text or file.upstream not in text] == []


@pytest.mark.parametrize("swapped", [False, True])
def test_a_broken_or_swapped_log_is_named_and_leaves_the_page(page, capsys, swapped):
    shutil.copytree(
        public_data("data", "nccl-tests"), page.parent / "nccl-tests", copy_function=shutil.copyfile
    )
    broken = nccl_logs.FILES[0].under(page.parent)
    broken.write_bytes(nccl_logs.FILES[1].under(page.parent).read_bytes() if swapped else b"404: Not Found")
    case = Case("Logs", lambda _, data: nccl_logs.held_out(data), nccl_logs.FILES)
    assert main([str(page.parent), "--out", str(page)], [case]) == 2
    assert broken.name in capsys.readouterr().err
    assert page.read_text() == "As it was"


def test_the_page_has_todays_allreduce_figures():
    """The one case that is quick at its full size."""
    title, data = allreduce.CASE.title, public_data("data", "nccl-tests").parent
    fresh = render({title: allreduce.run(Runner(), data)}, [])
    assert section(fresh, title) == section(PAGE.read_text("utf-8"), title)


def test_the_traces_rate_is_over_the_days_that_hosts_served():
    public_data("data", FAULT_TRACE.name)
    rows = verdicts(llama3.run(Runner(scale=0.02), public_data("data")))
    assert f"Stops, at the rate of the InfiniteHBD trace, {582_000 / (400 * 349 - 3231):.2f}" in rows


def test_times_to_failure_are_those_of_one_rate():
    rows = verdicts(meta.run(Runner(scale=0.05), ROOT))
    # Each rests on about 25 stops. A slip in hosts, copies or units is a factor of 8 or more.
    assert 0.5 < rows["Measured MTTF, 8 GPUs"].ours.value / (1000 / 6.5) < 2
    assert 0.5 < rows["Projected MTTF, 16,384 GPUs"].ours.value / (24_000 / 6.5 / 2048) < 2


def test_chips_that_wait_at_half_their_power_cost_half_the_added_time():
    rows = verdicts(fabric_energy.run(Runner(scale=0.02), ROOT))
    # A tenth of a step is spent waiting, at 90 W against 180 W, and that tenth doubles.
    rise_pct = 100 * 0.1 * 90 / (0.9 * 180 + 0.1 * 90)
    assert rows["More energy a step, waiting at 90 W"].ours.value == pytest.approx(rise_pct, abs=0.25)


def test_a_pod_gets_the_availability_that_is_asked_for():
    goodput_pct = tpu_goodput._goodput_pct(Runner(scale=0.4), "ocs", 0.99, 256)
    assert goodput_pct.value == pytest.approx(82.8, abs=3)  # At 99.5% it is 90.0, and static is under 60.


def test_the_page_has_the_pods_closed_forms(monkeypatch):
    monkeypatch.setattr(
        tpu_goodput, "_goodput_pct", lambda *point: Estimate.exact(tpu_goodput._optical_pct(*point[2:]))
    )
    text = render({"Pod": tpu_goodput.run(Runner(), ROOT)}, [])
    assert "| Optical, hosts up 99.0% | 85.1 | 82.8 | 79.6 | 74.7 | 50.0 | 74.2 |" in text
    assert "| [Pod](#pod) | 3 agree, 1 misses |" in text
    assert "34.8%" in text
