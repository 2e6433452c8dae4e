"""Damaged inputs that were once read wrongly, or that ended in a traceback."""

import pytest

import fleetsim
from fleetsim.readers.dates import read_dates
from fleetsim.readers.documents import parse_json
from fleetsim.readers.table import collect
from tests.fuzzing.targets import TARGETS, is_accepted


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("date", "2024/3/14 91:05 PM"),
        ("date", "2024/3/14 13:05 AM"),
        ("date", "Mon 03/04/2024"),
        ("number", "10\u00b2"),
        ("step_times", rb'{"workers": [{"rank": "a", "time_ms": 1}, {"rank": "\ud800", "time_ms": 2}]}'),
        ("scenario", rb'{"fleet": {"hosts": 4}, "description": "\ud800"}'),
        ("scenario", rb'{"fleet": {"hosts": 4}, "replay": {"file": "a\0"}}'),
        ("scenario", b"{fleet: {hosts: 4}, queue: {file: 1e308}}"),
        ("scenario", b"{fleet: {hosts: 4}, policy: {degraded: {name: mine, limit: .inf}}}"),
        ("overrides", r'fleet.hosts="\UFFFFFFFF"'),
        ("requirement", "goodput>=0.9\x1c"),
        ("span", "0:200\x1c"),
    ],
)
def test_it_is_refused(name, content, tmp_path):
    assert not is_accepted(TARGETS[name], content, 0, tmp_path)


def test_a_date_after_its_weekday_still_tells_the_order():
    table = collect([(1, ["Mon 03/04/2024"]), (2, ["Thu 03/14/2024"])], "log", ",", {"a": 0})
    assert [moment.month for moment in read_dates(table, ["a"], None, "order")] == [3, 3]


def test_both_halves_of_a_character_are_joined(tmp_path):
    text = r'{"fleet": {"hosts": 4}, "description": "\ud83d\ude00 \\ud800"}'
    (tmp_path / "mine.json").write_text(text)
    whole = "\U0001f600 \\ud800"
    assert fleetsim.load_scenario(tmp_path / "mine.json").description == whole
    assert parse_json(text, "mine")["description"] == whole
