"""Each benchmark runs to its end at a small size, at which its verdict on speed means nothing."""

import importlib
import re
from functools import partial
from itertools import islice

import pytest

from tests.support import ROOT
from tests.test_docs import PAGES


def first(count):
    """In place of a collection, or of a function that yields."""

    def cut(whole):
        if callable(whole):
            return lambda *args: list(islice(whole(*args), count))
        return dict(islice(whole.items(), count)) if isinstance(whole, dict) else list(islice(whole, count))

    return cut


def once(function):
    """Later calls get the first one's answer."""
    answers = []

    def call(*args):
        if not answers:
            answers.append(function(*args))
        return answers[0]

    return call


SMALL = {
    "exact_agreement": ("", {"FAMILIES": first(1), "SEEDS": first(1), "DAYS": 2, "INTERVALS": 2}),
    "fault_cost": ("--faults 50 --rounds 1", {}),
    "fault_fit_cost": ("", {"OUTAGES": 1000, "measure": once}),
    "fault_fit_recovery": ("plain --logs 1", {}),
    "fault_log_reading": ("", {"ROWS": 1000, "SPELLINGS": first(1)}),
    "health_checks": ("", {"HOSTS": 64}),
    "job_cost": ("--jobs 100", {"CASES": first(1)}),
    "offset_search": (
        "",
        {"SEEDS": first(1), "SIZES": first(1), "BLIND": first(1), "TIMED": [(8, 4, "ridge")]},
    ),
    "pairing": (
        "--replicates 8",
        {"QUESTIONS": [("tpu_pod", ["run.days=1"], "run.warmup_days", [0, 1], "cost_usd")]},
    ),
    "peers": ("--days 2 --replicates 3", {}),
    "pipeline_schedule": ("", {"CASES": first(1), "FLEETS": 1}),
    "plan_optimum": ("--seeds 1 --case 1", {"grid_replicates": lambda whole: partial(whole, pool=50)}),
    "rare_events": ("--brute 20 --years 100 --repeats 2", {}),
    "request_agreement": (
        "--requests 2000 --workers 1",
        {
            "steady_cases": first(2),
            "changing_cases": first(1),
            "replicate_s": once,
            "twin": once,
            "fixed_service_quantile": once,
        },
    ),
    "scale": ("--days 1", {"command": once, "cost_apart": once}),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Of too few samples.
@pytest.mark.parametrize("name", SMALL)
def test_it_prints_figures(name, monkeypatch, capsys):
    module, (flags, changes) = importlib.import_module(f"benchmarks.{name}"), SMALL[name]
    monkeypatch.setattr("sys.argv", [name, *flags.split()])
    for constant, change in changes.items():
        monkeypatch.setattr(
            module, constant, change(getattr(module, constant)) if callable(change) else change
        )
    module.main()
    assert re.search(r"\d\.\d", capsys.readouterr().out)


def test_those_are_the_ones_that_the_docs_name():
    text = "".join(path.read_text("utf-8") for path in PAGES.values())
    programs = {
        path.stem for path in (ROOT / "benchmarks").glob("*.py") if "def main" in path.read_text("utf-8")
    }
    assert set(re.findall(r"python -m benchmarks\.(\w+)", text)) - {"validation"} == SMALL.keys() == programs
