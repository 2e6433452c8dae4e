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

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
SMALL = ["run.replicates=2", "run.days=1", "run.warmup_days=0", "run.workers=1", "run.max_replicates=10"]
SMALL_FLAGS = {"risk": ["--years", "20"], "calibrate": []}
SMALLER = {"queue.md": ["run.days=0.25"]}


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
                words = shlex.split(command, comments=True)
                less = SMALL_FLAGS.get(words[0], small if "=" in command else [])
                week = ["run.days=7"] if "worst_week" in command else []
                assert main([*words, *less, *week]) == 0, command


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("scenarios.md", [key.removesuffix(".name") for key in keys_of(fleetsim.Scenario)]),
        ("results.md", METRICS),
        ("model.md", [*State, *HEADINGS]),
        ("python.md", fleetsim.__all__),
    ],
)
def test_every_name_is_documented(page, names):
    text = PAGES[page].read_text("utf-8")
    assert [name for name in names if not re.search(rf"`{re.escape(name)}[`(]", text)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
