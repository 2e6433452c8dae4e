"""An ordinary file reads like a clean one, however it was saved. A bad one is named by file and line."""

import codecs
import gzip
import json
import math
import re

import numpy as np
import pytest

from fleetsim import InputError, text
from fleetsim.errors import FLAGS
from tests.readers.fault_logs import causes, outages, read_log
from tests.support import public_data

CLEAN = "host,start,end\nnœud-1,1.5,2.25\nn2,1000.5,1200\n"
OUTAGES = (("n2", 1000.5, 1200), ("nœud-1", 1.5, 2.25))
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, **options):
    return outages(read_log(content, **options))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        gzip.compress(EUROPEAN.encode("utf-16")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n") + ",,,\n",
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace("host,start,end", '"Host", START ,End'),
        CLEAN.replace("1000.5", '"1,000.5"'),
        CLEAN + CLEAN.replace("n2", "N2"),
        EUROPEAN,
        EUROPEAN.replace("1000,5", "1.000,5").replace("1200", "1.200"),
        EUROPEAN.replace("1000,5", "1\u00a0000,5"),
        f"sep=;\n[Export] Outages, March\n\n{EUROPEAN}# the end\n",
        'note,end,host,start\n"a ""long""\nstory",2.25,nœud-1,1.5\n,1200,n2,1000.5',
    ],
    ids=lambda content: repr(content[-24:]) if content[:2] != b"\x1f\x8b" else "gzip",
)
def test_ways_of_saving(content):
    assert read(content) == OUTAGES


@pytest.mark.parametrize("code_page", ["cp1251", "cp932", "gbk"])
def test_hosts_stay_apart_in_other_code_pages(code_page):
    assert len({host for host, *_ in read("host,start,end\nузел-а,1,5\nузел-б,2,6\n".encode(code_page))}) == 2  # noqa: RUF001


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2024-03-12 14:30", "2024-03-14T02:00:00"),
        ("2024-03-12T14:30:00Z", "2024-03-14T04:00:00+02:00"),
        ("2024/03/12 14:30:00 UTC", "2024/03/14 02:00:00 UTC"),
        ("12.03.2024 14:30", "14.03.2024 02:00"),
        ("12/03/2024 14:30", "14/03/2024 02:00"),
        ("3/12/2024 2:30 PM", "3/14/2024 2:00 AM"),
        ("12 Mar 2024 14:30", "14-Mar-2024 02:00"),
        ("Tue, 12 Mar 2024 14:30:00 GMT", "Thursday, March 14, 2024 4:00 AM GMT+02:00"),
        ("Tue Mar 12 14:30:00 UTC 2024", "2024-03-14 02:00:00 +0000 UTC"),
        ("1710253800", "1710381600"),
        ("1710253800000", "1710381600000"),
    ],
)
def test_dates_count_from_the_first_midnight(start, end):
    assert read(f"host;start;end\na;{start};{end}\n") == (("a", 14.5, 50),)


def test_the_first_midnight_need_not_be_in_the_first_row():
    log = read_log("host,start,end\nb,2024-03-14T01:00Z,\na,2024-03-12T23:00-05:00,2024-03-13T05:00Z\n")
    assert outages(log) == (("a", 23, 24), ("b", 44, math.inf))
    assert log.origin.isoformat() == "2024-03-12T00:00:00-05:00"


def test_options_settle_what_the_file_leaves_open():
    dates = "host,start,end\na,03/04/2024,04/04/2024\n"
    assert read(dates, date_order="day_first") == (("a", 0, 24),)
    assert read(dates, date_order="month_first") == (("a", 0, 31 * 24),)
    assert read("host,start,end\na,12/31/99 6:00,1/2/00\n", date_order="month_first") == (("a", 6, 48),)
    assert read("host,start,end\na,45352.25,45353\n", time_unit="days") == (("a", 6, 24),)
    assert read("host,start,end\na,1,\n", time_unit="days") == (("a", 24, math.inf),)


def test_columns_go_by_the_titles_that_the_user_gives():
    content = "host,Server,Down at,up_at,Why\nx,a,1,2,GPU\nx,b,1,2,gpu\nx,c,1,2,\n"
    log = read_log(content, columns={"host": "server", "start": "down_at", "end": "Up At", "cause": "why"})
    assert (outages(log), causes(log)) == ((("a", 1, 2), ("b", 1, 2), ("c", 1, 2)), ["GPU", "GPU", ""])


@pytest.mark.parametrize(
    ("content", "columns", "key", "flag"),
    [
        ("node,start,end\na,1,2\n", {}, "replay.columns: {host: TITLE}", "--columns host=TITLE"),
        (CLEAN, {"cause": "why"}, "replay.columns: {cause: TITLE}", "--columns cause=TITLE"),
        (CLEAN, {"hots": "x"}, "replay.columns: has no key", "--columns: has no key"),
        (CLEAN, {"end": "start"}, "replay.columns: the column", "--columns: the column"),
        ("[]", {"host": "x"}, "replay.columns: sets host", "--columns: sets host"),
        ("host,start,end\na,03/04/2024,\n", {}, "replay.date_order", "--date-order"),
        ("host,start,end\na,45352.25,45353\n", {}, "replay.time_unit: for", "--time-unit: for"),
        ("host,start,end\n,min,min\na,1,2\n", {}, "numbers with replay.time_unit", "with --time-unit"),
    ],
)
def test_messages_name_the_key_or_the_flag(content, columns, key, flag):
    for section, setting in (("replay", key), (FLAGS, flag)):
        with pytest.raises(InputError, match=re.escape(setting)):
            read(content, columns=columns, section=section)


@pytest.mark.parametrize(
    ("rows", "expected", "note"),
    [
        ("a,1,3,x\na,3,4,x\n", [(1, 3), (3, 4)], ""),
        ("a,1,3,x\na,1,3,x\n", [(1, 3)], "1 outage with the host and times of another (line 3)"),
        ("a,4,6,y\na,2,3,y\na,1,5,x\n", [(1, 6)], "2 outages overlapping an earlier one"),
        ("a,1,,x\na,5,6,y\n", [(1, math.inf)], "after one of the same host that never ends (line 3)"),
        ("a,1,,x\na,1,2,x\na,5,6,x\n", [(1, 2), (5, 6)], "1 open outage that another row ends (line 2)"),
        ("a,1,,y\na,1,2,x\n", [(1, math.inf)], "overlapping"),
        ("a,1,NULL,x\n", [(1, math.inf)], "'NULL' (line 2): read as still open"),
        ("a,1,2,x\nA,3,4,x\n", [(1, 2), (3, 4)], "'a' in more than one letter case"),
        ("# b is back\na,1,2,x\n", [(1, 2)], "1 line with a comment"),
    ],
)
def test_whatever_is_joined_or_assumed_is_noted(rows, expected, note):
    log = read_log(f"host,start,end,cause\n{rows}", time_unit="hours")
    assert outages(log) == tuple(("a", *times) for times in expected)
    assert (log.cause_names, len(log.notes)) == (("x",), int(bool(note)))
    assert note in "".join(log.notes)


@pytest.mark.parametrize("times", ["2024-03-12 14:30,2099-12-31", "1710253800,253402300799"])
def test_an_end_in_the_far_future_is_none(times):
    log = read_log(f"# Made up\nhost,start,end\na,{times}\n")
    (note,) = log.notes
    assert outages(log) == (("a", 14.5, math.inf),)
    assert "still open" in note


def test_joined_outages_cover_just_the_hours_of_their_rows():
    rows = np.random.default_rng(0).integers((0, 0, 1), (5, 300, 12), (200, 3)).tolist()
    joined = read("host,start,end\n" + "".join(f"h{host},{at},{at + long}\n" for host, at, long in rows))
    hours = [(host, hour) for host, start, end in joined for hour in range(int(start), int(end))]
    assert hours == sorted({(f"h{host}", hour) for host, at, long in rows for hour in range(at, at + long)})


def test_the_real_trace_has_causes_at_two_depths():
    content = public_data("data", "infinitehbd-faults", "fault_trace.json").read_bytes()
    by_level, by_class = read_log(content), read_log(content, columns={"cause": "Class"})
    assert (len(by_level), len(by_level.host_names)) == (582, 231)
    assert by_level.cause_names == ("Hardware Failure", "Other Failure", "Software Failure")
    assert "GPU" in by_class.cause_names


def event(node, days, kind, fault="gpu"):
    return {
        "node_id": node,
        "event_time": days,
        "event_type": f"fault_{kind}",
        "fault_type": {"Class": fault},
    }


def test_the_json_trace_pairs_events_by_node_and_fault():
    events = [
        *(
            event("a", 1, "start"),
            event("a", 2, "start", "fan"),
            event("a", 3, "end"),
            event("a", 4, "end", "fan"),
        ),
        *(event("b", 5, "start"), event("b", 5, "end"), event("b", 6, "start")),
    ]
    assert read(json.dumps(events).encode("utf-16")) == (("a", 24, 96), ("b", 120, 120), ("b", 144, math.inf))
    assert read(f"```json\n// March\n{json.dumps(events)}\n```") == read(json.dumps(events))
    assert causes(read_log(json.dumps(events), columns={"cause": "Class"})) == ["gpu"] * 3
    with pytest.raises(InputError, match=r"no fault_type has the field 'Kind'.*Class"):
        read(json.dumps(events), columns={"cause": "Kind"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Title\nhost,start\na,1\n", "line 2: has no column 'end'"),
        ("a,1,2\n", "no header row"),
        ("host,start,end,End\n", "two columns"),
        (CLEAN + "\nc,soon,5\n", "line 5, column start: 'soon' is not a number"),
        (CLEAN + "c,nan,5\n", "line 4, column start"),
        (CLEAN + "c,1,1e999\n", "line 4, column end"),
        (CLEAN + "c,-1,5\n", "line 4, column start"),
        (CLEAN + "c,5,4\n", "line 4, column end: '4' is before the start"),
        (CLEAN + ",5,6\n", "line 4, column host"),
        (CLEAN + "c,5\n", "line 4: has 2 cells"),
        (CLEAN + "c,1,5,2,5\n", "line 4: has 5 cells"),
        (CLEAN + '"c,1,2\nd,1,2\n', "line 4: has a stray or unclosed quote"),
        (CLEAN + 'c,"1,5",2\n', "line 4.*decimal mark"),
        (CLEAN + "Total,1002,1202.25\n", "totals"),
        ('host,start,end\na,"1,200","1,300"\n', "line 2.*thousands mark"),
        ("host,start,end\na,03/04/2024,04/04/2024\n", r"line 2.*replay\.date_order"),
        ("host,start,end\na,2024-02-30,2024-03-01\n", "line 2.*not a date"),
        ("host,start,end\na,2024-02-01T00:00Z,2024-03-01\n", "line 2.*zone"),
        ("host,start,end\na,3/11/24 06:00,3/12/24 06:00\n", "line 2.*two-digit year.*date_order"),
        ("host,start,end\na,13/03/2024 06:00 CST,\n", "line 2.*names its zone"),
        ("host,start,end\na,2024031106,2024031206\n", "line 2.*a date or a count"),
        ("host,start,end\na,1710253800000000,\n", "line 2.*Unix time"),
        (json.dumps([event("a", 1710253800, "start")]), "event 1: event_time"),
        (CLEAN + "n[3-6],1,2\n", "line 4.*several hosts"),
        (b"PK\x03\x04rest", "workbook"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "gzip"),
        (b"host,start,end\na,1\x00,2\n", "line 2.*NUL"),
        ('[\n{"node_id": }]', "line 2: is not valid JSON"),
        ("[{}, ]", "line 1: is not valid JSON.*comma"),
        ('{"events": []}', "a list of events"),
        (json.dumps([event("a", 1, "end")]), "event 1.*no fault_start.*'a'.*gpu"),
        (json.dumps([event("a", "x", "start")]), "event 1: event_time"),
        (json.dumps([{"node_id": "a"}]), "event 1: has no event_time"),
    ],
)
def test_bad_files_are_refused(content, message):
    with pytest.raises(InputError, match=rf"^log\.csv.*{message}"):
        read(content)


def test_size_limits_hold_packed_or_not(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * 2000)
    with pytest.raises(InputError, match="limit"):
        text.read_bytes(tmp_path / "big", max_bytes=1000)
    with pytest.raises(InputError, match="limit"):
        text.decode(gzip.compress(b"x" * 2000), "big", max_bytes=1000)
