"""Past a limit, the key is named before anything is allocated."""

import re
import tracemalloc

import pytest

import fleetsim
from fleetsim import InputError, text
from fleetsim.cli.main import main
from fleetsim.readers import fault_log, job_log
from fleetsim.scenario import extending, federation, hardware, limits, run, yamlio
from fleetsim.studies import compare, sweeps
from tests.support import ROOT, at, exponential, scenario

BASE = {
    "fleet": {"hosts": 1000},
    "faults": {"f": {"rate_per_1000_host_days": 4, "fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": 1}}},
}
LARGE = {"fleet": {"hosts": 4_000_000}}
QUICK = {"repair": {"remedies": {"fix": {"time_h": 0.001}}}, "run": {"days": 3650}}
NEVER_FOUND = {"effect": "latent", "detect_h": None, "rate_per_1000_host_days": 1e5}
BOM = {"frus": {"card": {"part": "card", "count": 100}}}
BURN_IN = {"burn_in": True, "time_h": 1, "sensitivity": {"f": 1}}
BRIEF = {"mean_days": 0.01}


@pytest.mark.parametrize(
    ("key", "sections"),
    [
        ("fleet.hosts", {"fleet": {"hosts": 10**9}}),
        ("run.days", {"run": {"days": 1e6}}),
        ("run.replicates", {"run": {"replicates": 10**6}}),
        ("faults.f.rate_per_1000_host_days", {"faults": {"f": {"rate_per_1000_host_days": 1e9}}}),
        ("faults.f.fixed_by.fix", QUICK | {"faults": {"f": {"fixed_by": {"fix": 1e-9}}}}),
        ("faults.f.relapses", QUICK | {"faults": {"f": {"relapses": {"fix": 1}, "relapse_h": 0.001}}}),
        ("faults.f.wrong_host", QUICK | {"faults": {"f": {"wrong_host": 1 - 1e-9, "detect_h": 0.001}}}),
        ("faults.f.clears_h", {"faults": {"f": NEVER_FOUND}}),
        (
            "faults.f.life_days",
            LARGE
            | {
                "bom": BOM,
                "parts": {"card": {}},
                "faults": {"f": {"unit": "card", "life_days": exponential(1e6)}},
            },
        ),
        (
            "diagnosis.screens.s.every_h",
            LARGE | {"diagnosis": {"screens": {"s": {"every_h": 1, "time_h": 1, "sensitivity": {"f": 1}}}}},
        ),
        ("incidents.i.per_year", {"incidents": {"i": {"per_year": 1e6, "for_h": 1, "rate_factor": 2}}}),
        ("regimes.a.mean_days", {"run": {"days": 3650}, "regimes": {"a": BRIEF, "b": BRIEF}}),
        ("queue.classes.c.jobs_per_day", {"queue": {"classes": {"c": {"jobs_per_day": 1e7}}}}),
        ("jobs.0.count", {"jobs": {str(n): {"hosts": 1, "count": 100_000} for n in range(21)}}),
        ("faults.f.clears_h", {"faults": {"f": NEVER_FOUND}, "diagnosis": {"screens": {"s": BURN_IN}}}),
        (
            "uncertainty",
            LARGE
            | {
                "faults": {"f": {"life_days": exponential(1000)}},
                "repair": {"remedies": {"fix": {"time_h": 0}}},
            }
            | {"uncertainty": {"fit": {"faults.f.life_days.mean": 5}}},
        ),
        ("regimes", {"regimes": {str(n): BRIEF for n in range(101)}}),
    ],
)
def test_the_key_is_named_at_little_cost(key, sections):
    scenario(BASE)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=rf"^{re.escape(key)}: .*(limit|at most)"):
            scenario(BASE, sections)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_clusters_count_together():
    with pytest.raises(InputError, match=r"^clusters\.a\.fleet\.hosts: .*over all clusters"):
        scenario(clusters={"a": LARGE, "b": LARGE})
    with pytest.raises(InputError, match=r"^run\.days: .*over all clusters"):
        scenario(run={"days": 36_500}, clusters={str(n): BASE for n in range(11)})


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("#" * 5_000_001, "5 MB"),
        (f"a: [{'1,' * 1_000_001}]", "holds more"),
        (f"a: {'[' * 99}{']' * 99}", "20 levels"),
    ],
    ids=["size", "values", "depth"],
)
def test_a_file_past_a_limit_is_named(content, said, tmp_path):
    (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{said}"):
        fleetsim.load_scenario(tmp_path / "mine.yaml")


def test_a_run_whose_stored_scenario_would_not_open_is_refused():
    with pytest.raises(InputError, match=r"^description: .*2\.5 MB"):
        fleetsim.simulate(scenario(BASE, description="x" * 2_500_000))


def test_a_remedy_cannot_keep_failing_on_a_fault_that_never_shows():
    precursor = NEVER_FOUND | {
        "rate_per_1000_host_days": 1,
        "symptom": "f",
        "worsens_to": "f",
        "worsens_h": 240,
    }
    accepted = scenario(BASE, QUICK, faults={"worn": precursor}, repair={"playbooks": {"f": ["fix"]}})
    assert "worn" in accepted.faults


def test_a_sweep_names_the_keys_that_make_too_many_points():
    with pytest.raises(InputError, match=r"^run\.seed, run\.days: .*10,000 points"):
        fleetsim.sweep(scenario(BASE), {"run.seed": range(101), "run.days": range(1, 101)})


def test_a_huge_range_is_refused_without_listing_it(capsys):
    for values in ("range(0,1000000000)", "shuffle(range(0,1000000000))"):
        assert main(["-m", "scenario=tpu_pod", f"run.seed={values}"]) == 2
        assert capsys.readouterr().err.startswith("fleetsim: run.seed: ")


def test_real_use_lies_well_within_them():
    assert fleetsim.load_scenario("million", ["run.days=3650", "fleet.hosts=1310720"]).run.days == 3650
    assert len(scenario(BASE, incidents=at(*((n / 10, "f", 0) for n in range(2000)))).incidents) == 2000


def test_the_docs_state_each():
    stated = set(re.findall(r"\d[\d,]*(?: MB)?", (ROOT / "docs" / "limits.md").read_text("utf-8")))
    counts = [value for name, value in vars(limits).items() if name.startswith("MAX_") and type(value) is int]
    counts += [
        *limits.MAX_NAMES,
        hardware.MAX_HOSTS,
        run.MAX_DAYS,
        run.MAX_REPLICATES,
        federation.MAX_CLUSTERS,
    ]
    counts += [
        sweeps.MAX_POINTS,
        compare.MAX_POINTS,
        yamlio.MAX_VALUES,
        yamlio.MAX_DEPTH,
        extending.MAX_EXTENDS,
    ]
    counts += [fault_log.MOST_ROWS, job_log.MAX_LINES]
    sizes = (text.MAX_FILE_BYTES, extending.MAX_SCENARIO_BYTES)
    assert {f"{count:,}" for count in counts} | {f"{size // 10**6} MB" for size in sizes} <= stated
