"""The docs' examples run, at a small size, and their tables are complete."""

import re
import shlex
from pathlib import Path

import pytest

import fleetsim
from fleetsim.cli.main import main
from fleetsim.report.words import HEADINGS, METRICS
from fleetsim.sim.states import State
from tests.scenario.test_every_key import keys_of
from tests.support import ROOT, skip_the_launcher

PAGES = {
    path.relative_to(ROOT).as_posix(): path
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
}
SMALL = ["run.replicates=2", "run.days=1", "run.warmup_days=0", "run.workers=1", "run.max_replicates=10"]
SMALL_FLAGS = {"risk": ["--years", "20"], "calibrate": []}
SMALLER = {"docs/model/queue.md": ["run.days=0.25"]}


def blocks(page):
    return re.findall(r"^```([\w. ]+)\n(.*?)^```", PAGES[page].read_text("utf-8"), flags=re.S | re.M)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()])
def test_examples_run(page, tmp_path, monkeypatch):
    load, small = fleetsim.load_scenario, SMALL + SMALLER.get(page, [])
    monkeypatch.setattr(fleetsim, "load_scenario", lambda name, words=(): load(name, [*words, *small]))
    skip_the_launcher(monkeypatch)
    monkeypatch.chdir(tmp_path)
    for language, code in blocks(page):
        if file := re.match(r"# (\w+\.\w+)\n", code):
            Path(file[1]).write_text(code)
        elif language.startswith("json "):  # JSON has no comments, so the name follows the language.
            Path(language.split()[1]).write_text(code)
        elif language == "python":
            exec(code, {})
        elif language == "sh":
            for command in re.findall(r"^(?:uv run python -m )?fleetsim (.*)", code, flags=re.M):
                words = shlex.split(command.partition(" > ")[0], comments=True)
                less = SMALL_FLAGS.get(words[0], small if "=" in command else [])
                week = ["run.days=7"] if "worst_week" in command else []
                assert main([*words, *less, *week]) == 0, command


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("reference.md", [key.removesuffix(".name") for key in keys_of(fleetsim.Scenario)]),
        ("results.md", METRICS),
        ("model.md", [*State, *HEADINGS]),
        ("python.md", fleetsim.__all__),
    ],
)
def test_every_name_is_documented(page, names):
    text = PAGES[f"docs/{page}"].read_text("utf-8")
    assert [name for name in names if not re.search(rf"`{re.escape(name)}[`(]", text)] == []


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), flags=re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_index_leads_to_every_page():
    index = PAGES["docs/README.md"].read_text("utf-8")
    assert [
        page for page in PAGES if f"({page.removeprefix('docs/')})" not in index and "README" not in page
    ] == []
