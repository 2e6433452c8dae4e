import pytest

from tests.readers.job_logs import jobs, notes, read, refusal

HEADER = "id,submit_s,duration_s,gpus\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("job_id,submission_time,duration,num_gpu\na,7200,5400,8", {}),
        ("id,submit,duration,gpus\na,120,90,8", {"time_unit": "minutes"}),
        ("id,submits,durations,gpus\na,120,90,8", {"time_unit": "minutes"}),
        ("id,submit_h,Run time (min),accelerators\na,2,90,8", {"time_unit": "days"}),
        ("id;submit_h;run_h;gpus\na;2;1,5;8", {}),
        ("id,submit,elapsed,cpus,gpus\na,2024-03-04 02:00,1:30:00,64,8", {}),
        ("id,submit,duration,gpus\na,03/04/2024 02:00,5400,8", {"date_order": "day_first"}),
        ("id,run,submit,start,end,gpus\na,5,1709517600,1709521200,1709526600,8", {}),
        ("id,runs,submit,start,end,gpus\na,5,7200,9000,14400,8", {}),
        ("a,2,1.5,8,extra", {"columns": ("id", "submit_h", "run_h", "gpus")}),
    ],
)
def test_one_job_in_many_spellings(text, options):
    assert jobs(read(text, **options)) == [("a", 2, 1.5, 8)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("submit,duration,gpus\n0,60,1", "read as seconds"),
        ("submit_s,duration_s,cpus\n0,60,1", "counts as one accelerator"),
        (HEADER + "a,0,60,1\nb,0,60,0", "1 job with no GPUs (line 3): left out"),
        (HEADER + "a,0,60,1\nb,0,,1", "1 job with no run time (line 3): left out"),
        (HEADER + "a,0,60,1\na,0,60,1", "repeats an earlier id"),
        (HEADER, "no job to run"),
    ],
)
def test_what_is_assumed_or_left_out_is_noted(text, words):
    (note,) = read(text).notes
    assert words in note


def test_priorities_stay_with_their_jobs():
    log = read("submit_s,duration_s,gpus,priority\n9,60,1,-2\n5,60,1,\n1,0,1,7")
    assert (log.priorities.tolist(), log.ids, notes(log)) == ([7, 0, -2], ["4", "3", "2"], "")


def test_at_most_100_priorities():
    text = "submit,duration,gpus,priority\n" + "".join(f"0,60,1,{n}\n" for n in range(100))
    assert len(read(text).ids) == 100
    assert "line 102, column priority" in refusal(text + "0,60,1,100\n")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("b,0,-60,1", "negative run time"),
        ("b,-1,60,1", "from 0 up"),
        ("b,,60,1", "no time of submission"),
        ("b,1709517600,60,1", "over 20 years"),
        ("b,0,1e12,1", "over 20 years"),
        ("b,0,05:30,1", "hours or minutes first"),
        ("b,0,60,0.5", "not a whole number"),
        ("b,0,60,nan", "not a number"),
        ("b,0,60", "has 3 cells"),
        ("Total,0,60,1", "row of totals"),
    ],
)
def test_a_bad_row_is_named(row, words):
    message = refusal(f"{HEADER}a,0,60,1\n{row}\n")
    assert "line 3" in message
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("submit,duration\n0,60", "line 1: has no column for the size"),
        ("submit,duration,gpus,gpus\n0,60,1,2", "two columns are named 'gpus'"),
        ("submit,duration,gpus\n03/04/2024 02:00,60,1", "queue.date_order"),
        ("submit,start,end,gpus\n0,60,30,1", "before the start"),
        ("submit,run_h,gpus\n45724.375,2,1", "spreadsheet's date, or seconds. Set queue.time_unit"),
        ("Job Id|Submit|Elapsed|Alloc Cpus|Alloc Tres\n1|0|60|4|gres/gpu=1", "has GPUs in 'Alloc Tres'"),
    ],
)
def test_a_doubtful_table_is_refused(text, words):
    assert words in refusal(text)
