"""Slurm's node events. The samples are made up, in the layouts that Slurm's source prints."""

import math

import pytest

from fleetsim import InputError
from tests.readers.fault_logs import causes, outages, read_log

HEADER = "Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n"
EVENTS = HEADER + (
    "alpha||2024-02-01T00:00:00|Unknown||Cluster Registered TRES|\n"
    "alpha|gpu1|2024-03-04T09:00:00|2024-03-04T10:00:00|DRAIN|Xid 79, bus|root(0)\n"
    "alpha|gpu1|2024-03-04T10:00:00|2024-03-05T06:00:00|DOWN*|Not responding|slurm(64030)\n"
    "alpha|gpu1|2024-03-05T06:30:00|2024-03-05T07:00:00|DOWN|Not responding|slurm(64030)\n"
    "alpha|gpu2|2024-03-06T00:00:00|Unknown|DOWN|Mémoire|\n"
)


def fixed_width(parsable):
    widths = (10, -15, 19, 19, 6, 30, 10)
    header, *rows = (line.encode().split(b"|") for line in parsable.splitlines())
    return b"".join(
        b"".join(
            b"%*s " % (width, cell if len(cell) <= abs(width) else cell[: abs(width) - 1] + b"+")
            for width, cell in zip(widths, row, strict=True)
        )
        + b"\n"
        for row in (header, [b"-" * abs(width) for width in widths], *rows)
    ).decode()


def row(host="gpu1", state="DOWN", reason="Fan", cluster="alpha"):
    return f"{cluster}|{host}|2024-03-04T01:00:00|2024-03-04T02:00:00|{state}|{reason}|root(0)\n"


@pytest.mark.parametrize(
    "content",
    [
        EVENTS,
        EVENTS.replace("\n", "|\n"),
        EVENTS.replace("|", ";"),
        fixed_width(EVENTS),
        "$ sacctmgr show event\n" + "\n".join(map(str.rstrip, fixed_width(EVENTS).splitlines())),
        fixed_width(EVENTS).replace("NodeName ", "Node Name"),
    ],
    ids=["-P", "-p", "spreadsheet", "fixed", "pasted", "old title"],
)
def test_every_layout_gives_the_same_outages(content):
    log = read_log(content)
    assert outages(log) == (("gpu1", 9, 30), ("gpu1", 30.5, 31), ("gpu2", 48, math.inf))
    assert causes(log) == ["Xid 79, bus", "Not responding", "Mémoire"]
    cluster, still_open, adjoining = log.notes[-3:]
    assert "1 row of the cluster" in cluster
    assert "'Unknown'" in still_open
    assert "1 outage starting as an earlier one" in adjoining


def test_dumps_can_be_put_end_to_end():
    later = EVENTS.replace("Unknown|DOWN", "2024-03-07T00:00:00|DOWN").replace("\n", "|\n")
    assert outages(read_log(EVENTS + later)) == (("gpu1", 9, 30), ("gpu1", 30.5, 31), ("gpu2", 48, 72))


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("a|b", "a|b"),
        ('"Fan 2', '"Fan 2'),
        ("Fan [root@2024-03-04T01:00:00]", "Fan"),
        ("Kill task failed (JobId=81234 StepId=0)", "Kill task failed"),
        ("Fan : Not responding", "Fan"),
        ("Ticket 48211", "Ticket N"),
    ],
)
def test_a_cause_is_the_reason_without_its_particulars(reason, cause):
    assert causes(read_log(HEADER + row(reason=reason))) == [cause]


def test_another_column_can_be_the_cause():
    assert causes(read_log(EVENTS, columns={"cause": "State"})) == ["DRAIN", "DOWN", "DOWN"]


@pytest.mark.parametrize(
    ("content", "count", "note"),
    [
        (HEADER + row(state="IDLE~", reason="Powered down"), 0, "to save energy"),
        (HEADER + row(state="DOWN~"), 1, ""),
        (HEADER + row(reason="Reboot ASAP"), 1, "requested reboot"),
        (HEADER + row(state="MIX"), 1, "in a state such as MIX"),
        (HEADER + row() + row(cluster="beta"), 2, "2 clusters"),
        (fixed_width(HEADER + row(reason="Fan " * 10)), 1, "1 cause cut short"),
    ],
)
def test_doubtful_rows_are_noted(content, count, note):
    log = read_log(content)
    assert (len(log), len(log.notes)) == (count, int(bool(note)))
    assert note in "".join(log.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (fixed_width(HEADER + row("rack-12-gpu-node-1")), "line 3, column NodeName.*cut short.*-P"),
        (fixed_width(EVENTS).replace("gpu2  ", "gpu2"), "line 7: does not line up"),
        (HEADER.replace("|", " "), "line 1.*without the dashes"),
        (HEADER + row(reason="Fan\nagain"), "line 2.*line break"),
        (HEADER + row(host=""), "line 2.*names no host"),
        (row(), "no header row.*without -n"),
    ],
)
def test_bad_dumps_are_refused(content, message):
    with pytest.raises(InputError, match=rf"^log\.csv.*{message}"):
        read_log(content)
