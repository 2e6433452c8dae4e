"""What holds for every format, and the public logs."""

import gzip
import random
from contextlib import suppress

import pytest

from fleetsim.errors import InputError
from fleetsim.readers.job_log import MAX_LINES, read_job_log
from tests.readers.job_logs import jobs, notes, read, refusal, swf_row
from tests.support import public_data

SAMPLES = {
    "swf": "; Computer: Zürich\n" + swf_row(1, 3600, 1800, 8) + swf_row(2, 7200, 0, 1),
    "csv": "id,submit_h,run_h,gpus\n1,1,0.5,8\n2,2,0,1\n",
    "sacct": "JobID|JobName|Submit|Elapsed|AllocTRES\n"
    "1|a|2024-03-14T01:00:00|00:30:00|gres/gpu=8\n2|b|2024-03-14T02:00:00|00:00:00|gres/gpu=1\n",
}
SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "semicolons": lambda text: text.replace(",", ";").replace("|", ";").encode(),
}
ITP_JOBS = (1595, 5778, 3011, 15802, 3629, 2396, 12699, 13047, 11134, 260)
GRONINGEN_FIELDS = (
    "JobID,JobName,User,Partition,NodeList,NNodes,NCPUs,NTasks,State,Submit,Start,End,Timelimit,Elapsed,"
    "TotalCPU,CPUTime,UserCPU,SystemCPU,ReqMem,MaxRSS,MaxVMSize,ReqTRES,AllocTRES"
)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_however_it_is_saved(sample, saving):
    log = read_job_log(SAVINGS[saving](SAMPLES[sample]), "jobs.log")
    assert (jobs(log), log.notes) == ([("1", 1, 0.5, 8), ("2", 2, 0, 1)], ())


@pytest.mark.parametrize("sample", SAMPLES)
def test_damage_gives_sound_jobs_or_an_input_error(sample):
    rng, text = random.Random(1), SAMPLES[sample]
    for _ in range(300):
        place = rng.randrange(len(text))
        insert = rng.choice(["", "e999", "9" * 400, *'\n|,;" -.:=\t#²'])
        with suppress(InputError):
            log = read(text[:place] + insert + text[place + rng.randrange(12) :])
            assert all(0 <= at_h < 1e6 and 0 <= run_h < 1e6 and n > 0 for _, at_h, run_h, n in jobs(log))


@pytest.mark.parametrize(("text", "words"), [(" \n", "is empty"), ("a,b\n1,2\n", "queue.columns")])
def test_no_job_log(text, words):
    assert words in refusal(text)


def test_too_many_lines():
    assert "past the limit" in refusal("x\n" * (MAX_LINES + 1))


def public_log(folder, name, **options):
    return read_job_log(public_data("data", folder, name).read_bytes(), name, **options)


def test_nasa():
    path = public_data("data", "swf-nasa-ipsc", "NASA-iPSC-1993-3.1-cln.swf")
    rows = [line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(";")]
    log = read_job_log(path.read_bytes(), path.name)
    assert (len(log.ids), (log.run_h == 0).sum(), log.notes) == (18_239, 173, ())
    assert round(log.run_h @ log.accelerators * 3600) == sum(int(row[3]) * int(row[4]) for row in rows)


def test_itp():
    logs = [public_log("itp-gpu-jobs", f"cluster{n:02}.csv", time_unit="seconds") for n in range(1, 11)]
    assert [(len(log.ids), log.notes) for log in logs] == [(count, ()) for count in ITP_JOBS]
    assert sum(log.run_h @ log.accelerators for log in logs) == pytest.approx(1_632_719.7, abs=0.05)


def test_sacct_aalto():
    assert public_log("slurm-samples", "sacct_aalto.txt").run_h[0] * 3600 == pytest.approx(12_805)


def test_sacct_with_line_breaks():
    log = public_log("slurm-samples", "sacct_meta_gpu_multiline.txt")
    assert log.accelerators.tolist() == [1024, 256]
    assert log.run_h * 3600 == pytest.approx([79_396, 87_356])


def test_sacct_without_a_header():
    log = public_log("slurm-samples", "sacct_groningen_noheader.txt", columns=GRONINGEN_FIELDS.split(","))
    assert len(log.ids) == 9
    counts = ("142 rows for job steps", "10 jobs that never started", "81 jobs with no GPUs")
    assert all(count in notes(log) for count in counts)


def test_sacct_without_sizes():
    with pytest.raises(InputError, match=r"lacks Submit, AllocTRES .* `sacct -a"):
        public_log("slurm-samples", "sacct_meta_states.txt")
