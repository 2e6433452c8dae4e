import pytest

from fleetsim.readers.sacct_fields import COMMAND
from tests.readers.job_logs import jobs, notes, read, refusal

FIELDS = ("JobID", "JobName", "State", "Submit", "Start", "Elapsed", "AllocCPUS", "AllocTRES")
HEADER = "|".join(FIELDS) + "\n"


def row(job, state="COMPLETED", at_h=1, elapsed="02:00:00", gpus="gres/gpu=8", name="train", cpus=16):
    moment = f"2024-03-14T{at_h:02}:00:00"
    return f"{job}|{name}|{state}|{moment}|{moment}|{elapsed}|{cpus}|cpu=16,{gpus},node=1\n"


def test_attempts_make_one_job_and_steps_add_nothing():
    attempts = [("NODE_FAIL", 1), ("NODE_FAIL", 4), ("COMPLETED", 7)]
    log = read(HEADER + "".join(row(job, *attempt) for attempt in attempts for job in ("5", "5.batch")))
    assert jobs(log) == [("5", 1, 6, 8)]
    assert "3 rows for job steps" in notes(log)


def test_a_resized_job_keeps_its_accelerator_hours():
    log = read(HEADER + row(5, "RESIZING") + row(5, at_h=3, gpus="gres/gpu=4"))
    assert jobs(log) == [("5", 1, 3, 8)]


@pytest.mark.parametrize(
    "rest",
    [
        "CANCELLED by 1001|2024-03-13T01:00:00|None|00:00:00|0|",
        "CANCELLED|2024-03-13T01:00:00|2024-03-13T02:00:00|00:00:00|4|",
        "PENDING|2024-03-13T01:00:00|Unknown|00:00:00|4|",
    ],
)
def test_a_job_that_never_started_is_counted(rest):
    log = read(f"{HEADER}{row(5)}6|x|{rest}\n")
    assert jobs(log) == [("5", 1, 2, 8)]
    assert log.notes == ("queue.file has 1 job that never started (line 3): left out.",)


def test_overlapping_dumps_count_a_job_once():
    log = read(HEADER + row(5, "RUNNING", elapsed="00:10:00") + HEADER + row(5) + row(5))
    assert jobs(log) == [("5", 1, 2, 8)]


def test_an_id_used_again_is_another_job():
    assert jobs(read(HEADER + row(5) + row(5, at_h=9))) == [("5", 1, 2, 8), ("5", 9, 2, 8)]


@pytest.mark.parametrize(
    ("gpus", "accelerators"),
    [
        ("gres/gpu:a100=4,gres/gpu=4", 4),
        ("gres/gpu:a100=4,gres/gpu:v100=2", 6),
        ("gres/gpu=2,gres/gpumem=80G,gres/gpuutil=90", 2),
        ("gres/gpu=2K", 2048),
        ("mem=4G", 16),
    ],
)
def test_sizes(gpus, accelerators):
    log = read(HEADER + row(5, gpus=gpus))
    assert log.accelerators.tolist() == [accelerators]
    assert ("each CPU" in notes(log)) == ("gpu" not in gpus)


@pytest.mark.parametrize(("elapsed", "run_h"), [("1-02:30:00", 26.5), ("45:00", 0.75), ("00:00:00", 0)])
def test_run_times(elapsed, run_h):
    assert jobs(read(HEADER + row(5, elapsed=elapsed))) == [("5", 1, run_h, 8)]


@pytest.mark.parametrize("name", ["a|b", "a\nb", "a || \nb|c", 'say "a'])
def test_free_text_may_hold_anything(name):
    assert jobs(read(HEADER + row(5, name=name) + row(6))) == [("5", 1, 2, 8), ("6", 1, 2, 8)]


@pytest.mark.parametrize("delimiter", ["|", "|#", "☃", ",", "\t"])
@pytest.mark.parametrize(("header", "columns"), [(HEADER, ()), ("", FIELDS)])
@pytest.mark.parametrize("end", ["\n", "|\n"])
def test_any_delimiter_with_or_without_a_header(delimiter, header, columns, end):
    log = read((header + row("5_1")).replace("\n", end).replace("|", delimiter), columns=columns)
    assert (jobs(log), log.notes) == ([("5_1", 1, 2, 8)], ())


def test_unused_keys_and_requested_sizes_are_noted():
    log = read(HEADER.replace("AllocTRES", "ReqTRES") + row(5), time_unit="hours", columns=("a",))
    assert jobs(log) == [("5", 1, 2, 8)]
    assert all(word in notes(log) for word in ("ReqTRES", "queue.time_unit", "queue.columns"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("JobID|Start|End|AllocCPUS\n", "lacks Submit."),
        ("JobID   State   Submit  Elapsed  AllocCPUS\n-----   -----   ------  -------  ---\n", "fixed-width"),
        (HEADER + row(5)[:30] + "\n" + row(6), "line 2: does not split"),
    ],
)
def test_the_message_gives_the_command(text, words):
    message = refusal(text)
    assert words in message
    assert COMMAND in message


@pytest.mark.parametrize(
    ("bad", "column"),
    [
        (row(6, elapsed="0.0833"), "Elapsed"),
        (row(6, elapsed="INVALID"), "Elapsed"),
        (row(6, cpus="2.000"), "AllocCPUS"),
        (row(6, gpus="gres/gpu=many"), "AllocTRES"),
        (row(6, at_h=25), "Submit"),
    ],
)
def test_a_bad_cell_is_named(bad, column):
    assert f"line 3, column {column}" in refusal(HEADER + row(5) + bad)


def test_history_tells_which_attempts_failed_and_which_jobs_go_on():
    rows = [
        "1|NODE_FAIL|2025-03-05T01:00:00|2025-03-05T02:00:00|01:00:00|gres/gpu=16,node=2",
        "1|COMPLETED|2025-03-05T03:00:00|2025-03-05T04:00:00|02:00:00|gres/gpu=16,node=2",
        "2|NODE_FAIL|2025-03-05T02:00:00|2025-03-05T02:00:00|04:00:00|gres/gpu=8,node=1",
        "3|NODE_FAIL|2025-03-05T03:00:00|2025-03-05T03:00:00|05:00:00|gres/gpu=8,node=1",
        "3|PENDING|2025-03-05T08:00:00|Unknown|00:00:00|",
        "4|RUNNING|2025-03-05T04:00:00|2025-03-05T05:00:00|06:00:00|gres/gpu=8,node=4",
    ]
    history = read(
        "\n".join(["JobID|State|Submit|Start|Elapsed|AllocTRES", *rows]), with_history=True
    ).history
    assert history.unfinished.tolist() == [False, False, True, True]
    assert (history.failed_jobs.tolist(), history.failed_at_h.tolist()) == ([0, 1, 2], [3, 6, 8])
    assert (history.start_h.tolist(), history.hosts.tolist()) == ([2, 2, 3, 5], [2, 1, 1, 4])


def test_ids_saved_as_decimals_are_not_taken_for_steps():
    text = "JobID|Submit|Elapsed|AllocCPUS\n1000.0|2025-03-05T01:00:00|01:00:00|4.0\n"
    assert "line 2: has the id of a job step" in refusal(text)
