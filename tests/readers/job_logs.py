"""Shorthand for the tests of job logs."""

import pytest

from fleetsim.errors import InputError
from fleetsim.readers.job_log import read_job_log


def read(text, **options):
    return read_job_log(text.encode(), "jobs.log", **options)


def jobs(log):
    """Each as (id, submit_h, run_h, accelerators)."""
    hours = (column.round(9).tolist() for column in (log.submit_h, log.run_h))
    return list(zip(log.ids, *hours, log.accelerators.tolist(), strict=True))


def notes(log):
    return " ".join(log.notes)


def refusal(text, **options):
    with pytest.raises(InputError, match=r"^jobs\.log") as caught:
        read(text, **options)
    return str(caught.value)


def swf_row(job, submit_s, run_s, allocated, requested=-1, status=1):
    fields = [job, submit_s, 7, run_s, allocated, -1, -1, requested, 9999, -1, status, *[-1] * 7]
    return " ".join(map(str, fields)) + "\n"
