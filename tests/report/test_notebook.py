"""What a notebook shows of a result."""

from html.parser import HTMLParser

import pytest
from rich.console import Group
from rich.table import Column
from rich.text import Text

import fleetsim
from fleetsim.report.notebook import as_html
from fleetsim.report.terminal import new_table
from tests.report.kinds import AT_WORK, FLEET, PRICED
from tests.support import scenario

HOSTILE = "<td><img src=x>[bold]&lt;$a$"
OWN_TAGS = {"div", "p", "span", "table", "thead", "tbody", "tr", "th", "td"}


class Shown(HTMLParser):
    """`pieces` has each run of text, with the attributes of all the elements around it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces, self._open = set(), [], []
        self.feed(html)
        self.close()
        assert not self._open
        self.text = "".join(text for text, _ in self.pieces)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._open.append((tag, " ".join(value for _, value in attrs)))

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        self.pieces.append((data, " ".join(attributes for _, attributes in self._open)))

    def around(self, text):
        [attributes] = [attributes for each, attributes in self.pieces if each == text]
        return attributes


def fleet(*layers):
    return scenario(FLEET, PRICED, {"description": HOSTILE}, *layers)


def clusters():
    sites = {HOSTILE: FLEET | PRICED, "west": FLEET | PRICED}
    return fleetsim.simulate(scenario(run=AT_WORK["run"], clusters=sites, jobs={"j": {"accelerators": 32}}))


def plan(requirement):
    base = fleet(AT_WORK, {"run": {"days": 2, "max_replicates": 10}})
    vary = {"fleet.hosts": [6], "policy.degraded": ["keep", HOSTILE]}
    return fleetsim.plan(base, vary, [requirement], policies={HOSTILE: lambda: lambda _: "keep"})


RESULTS = {
    "run": lambda: fleetsim.simulate(fleet(AT_WORK)),
    "clusters": clusters,
    "sweep": lambda: fleetsim.sweep(fleet(AT_WORK), {"description": [HOSTILE, "plain"]}),
    "exact": lambda: fleetsim.exact(scenario(FLEET, description=HOSTILE)),
    "risk": lambda: fleetsim.risk(fleet(), years=20),
    "compare": lambda: fleetsim.compare(
        {HOSTILE: fleet(AT_WORK), "b": fleet(AT_WORK, {"fleet": {"hosts": 4}})}
    ),
    "explain": lambda: fleetsim.explain(fleet(AT_WORK)),
    "plan": lambda: plan("goodput>=0.5"),
    "infeasible plan": lambda: plan("goodput>=0.9999"),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_shows_all_of_its_screen_and_users_words_stay_text(kind):
    result = RESULTS[kind]()
    shown = Shown(result._repr_html_())
    assert {"table", "td"} <= shown.tags <= OWN_TAGS
    assert HOSTILE in shown.text
    # The terminal wraps cells, so the order of the characters differs.
    assert sorted("".join(shown.text.split())) == sorted("".join(repr(result).split()))


def test_mathjax_finds_no_formula():
    table = new_table(Column("$1 or $2"))
    table.add_row(Text(r"\(x\) $3 to $4"))
    shown = Shown(as_html(Group(Text("$5 to $6"), table)))
    assert [text for text, _ in shown.pieces if "$" in text] == ["$"] * 6
    assert all("tex2jax_ignore mathjax_ignore" in around for _, around in shown.pieces)


def test_rows_columns_and_parts_of_a_line_keep_their_emphasis():
    table = new_table(Column("a", justify="right"), Column("b", style="dim"))
    table.add_row("chosen", "both", style="bold")
    table.add_row("other", "note")
    shown = Shown(as_html(Group(table, Text.assemble(("Cost:", "bold"), " parts"))))
    cells = ["chosen", "both", "other", "note", "Cost:", " parts"]
    assert [text for text in cells if "font-weight" in shown.around(text)] == ["chosen", "both", "Cost:"]
    assert [text for text in cells if "opacity" in shown.around(text)] == ["both", "note"]
    assert [text for text in cells if "text-align: right" in shown.around(text)] == ["chosen", "other"]


@pytest.mark.parametrize(("rows", "scrolls"), [(30, False), (31, True)])
def test_a_long_table_scrolls_under_its_header(rows, scrolls):
    table = new_table(Column("point"))
    for number in range(rows):
        table.add_row(str(number))
    shown = Shown(as_html(table))
    assert ("max-height" in shown.around(str(rows - 1))) == scrolls
    assert ("sticky" in shown.around("point")) == scrolls


def test_an_interval_stays_on_one_line_and_a_sentence_wraps():
    interval, sentence = "-0.005999 to -0.0009115 s", "a long name " * 5
    table = new_table(Column(""), Column(""))
    table.add_row(interval, sentence)
    shown = Shown(as_html(table))
    assert "white-space: pre;" in shown.around(interval)
    assert "white-space: pre-line;" in shown.around(sentence)
