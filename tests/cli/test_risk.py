"""`fleetsim risk`."""

import json

import numpy as np
import pytest

from fleetsim import InputError, load_scenario, risk
from fleetsim.sim.replicate import run_replicate
from fleetsim.studies.inputs import Preparer
from fleetsim.studies.risk import years
from fleetsim.studies.risk.sifting import EXPOSURE, harms_of, sift
from tests.support import exponential, scenario, write_scenario

RISK = ("risk", "scenario=site.yaml", "--years", "20")
OUTAGE = {"per_year": 0.3, "takes": "power", "for_h": exponential(10)}


@pytest.fixture(autouse=True)
def site(tmp_path):
    write_scenario(
        tmp_path / "site.yaml",
        description="A <b>[red]site",
        run={"workers": 1},
        fleet={"hosts": 2},
        incidents={"outage": OUTAGE},
        costs={"accelerator_usd": 87600},
    )


@pytest.fixture
def simulated(monkeypatch):
    """Simulate one year. The others are copies of it that lose their own exposure."""
    numbers, first = [], []

    def copy(setup, replicate):
        first[:] = first or [run_replicate(setup, replicate)]
        numbers.append(replicate)
        share = harms_of(setup, [replicate])[..., EXPOSURE].sum() / (16 * 8760)
        figures = first[0].figures | {("time_budget", "unavailable"): share}
        if setup.scenario.description == "Parts":  # Each hour lost takes $5 of them.
            figures["cost_usd", "parts"] = parts_usd = 5 * share * 16 * 8760
            figures["metrics", "cost_usd"] += parts_usd
        return first[0]._replace(figures=figures)

    monkeypatch.setattr(years, "run_replicate", copy)
    return numbers


def test_the_summary_the_folder_and_the_screen(fleetsim, simulated, tmp_path):
    status, out, err = fleetsim(*RISK, "out=risk", "--json")
    summary = json.loads(out)
    assert (status, err) == (0, "")
    assert len(set(simulated)) == len(simulated) == summary["years"]["simulated"] == 20
    assert (summary["measure"], summary["usd_per_hour"]) == ("unavailable", pytest.approx(2))
    mean, bad, worst = summary["losses"].values()
    assert mean["usd"] == pytest.approx({end: 2 * hours for end, hours in mean["hours"].items()})
    assert mean["incidents"]["outage"]["count"] == pytest.approx(0.3, abs=4 * (0.3 / 2000) ** 0.5)
    assert worst["incidents"]["outage"]["duration_h"] * 16 > worst["hours"]["value"] > bad["hours"]["value"]
    folder = tmp_path / "risk"
    assert {p.name for p in folder.iterdir()} == {
        "risk.json",
        "scenario.yaml",
        "exceedance.csv",
        "details.json",
        "report.html",
    }
    assert "A &lt;b&gt;[red]site" in (folder / "report.html").read_text("utf-8")

    result = risk(load_scenario("site.yaml"), years=20)
    assert result.summary == summary == json.loads((folder / "risk.json").read_text())
    assert list(result.exceedance) == ["loss_hours", "chance", "chance_low", "chance_high"]
    assert all(text in repr(result) for text in ("A <b>[red]site", "1 in 100", "costs of an installed"))
    assert fleetsim(*RISK, "out=risk", "run.seed=1")[0] == 2
    assert len(simulated) == 40


def test_a_bad_years_dollars_hold_its_own_parts(simulated, tmp_path):
    summary = risk(load_scenario(tmp_path / "site.yaml", ["description=Parts"]), years=20).summary
    assert summary["usd_per_hour"] == pytest.approx(2)
    for loss in summary["losses"].values():
        assert loss["usd"]["value"] == pytest.approx(7 * loss["hours"]["value"])


def test_with_no_random_incident_it_says_that_it_saved_nothing(fleetsim, simulated, tmp_path):
    status, out, _ = fleetsim("risk", "scenario=small.yaml", "--years", "20")
    text = " ".join(out.split())
    assert status == 0
    assert simulated == list(range(20))
    assert "lost hours" in text
    assert "saved nothing" in text
    assert "too few to estimate the loss of one year in 100" in text
    assert "recur in every year: incidents.i0" in text
    assert "dollars" not in text
    assert {path.name for path in tmp_path.iterdir()} == {"site.yaml", "small.yaml"}


@pytest.mark.slow
def test_clusters_are_added_up(simulated, tmp_path):
    cluster = {"fleet": {"hosts": 1}, "incidents": {"own": OUTAGE}, "costs": {"accelerator_usd": 87600}}
    result = risk(scenario(clusters={"a": cluster, "b": cluster}, incidents={"storm": OUTAGE}), years=20)
    assert result.summary["usd_per_hour"] == pytest.approx(2)
    assert list(result.summary["losses"]["mean"]["incidents"]) == ["storm", "a/own", "b/own"]
    assert load_scenario(result.save(tmp_path / "risk") / "scenario.yaml").run.days == 365


@pytest.mark.slow
def test_workers_change_nothing(tmp_path):
    def found(workers):
        setup = Preparer().prepare(load_scenario(tmp_path / "site.yaml", [f"run.workers={workers}"])).setup
        return sift(setup, 1200).tolist(), years.Years(setup).simulate(np.arange(12)[::-1]).tolist()

    assert found(1) == found(2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((*RISK, "run.days=30"), "run.days: risk simulates years of 365 days. Set how many with --years"),
        ((*RISK, "run={replicates: 5}"), "run.replicates: risk simulates"),
        ((*RISK, "--years", "19"), "--years: should be a whole number from 20 to 100,000, not 19."),
        ((*RISK, "--years", "many"), "--years"),
        ((*RISK, "experiment=x"), "experiment: belongs to a sweep"),
        ((*RISK, "out=."), "out: . holds other files"),
        (("risk",), "scenario: is required"),
        (("-m", "risk", "scenario=site.yaml"), "risk takes no -m"),
    ],
)
def test_bad_input_is_refused_before_any_year(fleetsim, simulated, words, message):
    status, out, err = fleetsim(*words)
    assert (status, out, simulated) == (2, "", [])
    assert message in err


@pytest.mark.parametrize("count", [0, 50.5, "50", None, 10**9])
def test_bad_years_from_python(count):
    with pytest.raises(InputError, match=r"^years: "):
        risk(scenario(fleet={"hosts": 1}), years=count)
