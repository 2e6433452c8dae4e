import pytest

from tests.readers.job_logs import jobs, notes, read, refusal, swf_row


def test_jobs_come_in_order_of_submission_with_zero_length_ones_kept():
    log = read("; Version: 2.2\n" + swf_row(1, 7200, 1800, 4, requested=2) + swf_row(2, 3600, 0, 1))
    assert jobs(log) == [("2", 1, 0, 1), ("1", 2, 0.5, 4)]
    assert (log.lines.tolist(), log.notes) == ([3, 2], ())


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (swf_row(2, -1, 60, 1), "with no submit time"),
        (swf_row(2, 0, -1, 1), "with no run time"),
        (swf_row(2, 0, 60, -1), "with no processors"),
        (swf_row(2, 0, 0, -1, requested=4, status=5), "that never started"),
    ],
)
def test_a_job_that_cannot_run_is_counted(row, reason):
    log = read(swf_row(1, 0, 60, 1) + row)
    assert log.ids == ["1"]
    assert log.notes == (f"queue.file has 1 job {reason} (line 2): left out.",)


def test_requested_processors_stand_in_for_allocated_ones():
    log = read(swf_row(1, 0, 3600, -1, requested=8))
    assert jobs(log) == [("1", 0, 1, 8)]
    assert "requested ones are used" in notes(log)


@pytest.mark.parametrize("summary", ["", swf_row(1, 0, 10800, 4)])
def test_partial_executions_count_once(summary):
    log = read(summary + swf_row(1, 0, 3600, 4, status=2) + swf_row(1, -1, 7200, 4, status=3))
    assert jobs(log) == [("1", 0, 3, 4)]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("2 0 0 60 1\n", "has 5 fields"),
        (swf_row(2, 0, -5, 1), "negative run time"),
        (swf_row(2, 0, 60, 1.5), "not a whole number"),
        (swf_row(2, "noon", 60, 1), "not a number"),
    ],
)
def test_a_bad_row_is_named(row, words):
    message = refusal(swf_row(1, 0, 60, 1) + row)
    assert "line 2" in message
    assert words in message
