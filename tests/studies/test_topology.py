import json
import shutil
import subprocess
import sys

import pytest

import fleetsim
from fleetsim.cli.main import main
from fleetsim.results import exact_folder, folder
from fleetsim.results.documents import stamp
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.scenario_copy import input_files
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.overrides import Override
from fleetsim.studies.sweeps import plan_points
from tests.profiles import REMOTE, switch, write_profile
from tests.support import ROOT, write_scenario

BASE = {
    "run": {"days": 0.1, "replicates": 1, "workers": 1},
    "fleet": {"hosts": 4, "nics_per_host": 2},
    "network": {"nic_gbit_s": 50, "latency_us": 7, "intra_host_gbyte_s": 9},
    "jobs": {"j": {"hosts": 4, "gradient_gbyte": 100}},
}
OF_BASE, A100, H100 = (8, 2, 50, 7, 9, 0), (8, 8, 200, 4, 300, 1.9), (8, 8, 400, 4, 450, 1.9)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scenario(tmp_path / "base.yaml", **BASE)
    write_profile(tmp_path / "site" / "p.json", switch())
    write_profile(tmp_path / "lone.json", switch(**dict.fromkeys(REMOTE)))
    network = {"topology": "p.json", "latency_us": 1}
    write_scenario(tmp_path / "site" / "own.yaml", extends="../base.yaml", network=network)
    write_scenario(tmp_path / "later.yaml", extends="site/own.yaml", fleet={"nics_per_host": 3})
    write_scenario(tmp_path / "scaled.yaml", extends="later.yaml", network={"topology": {"scale": 10}})


def filled(scenario):
    fleet, network = scenario.fleet, scenario.network
    between = (fleet.nics_per_host, network.nic_gbit_s, network.latency_us)
    return (fleet.accelerators_per_host, *between, network.intra_host_gbyte_s, network.intra_host_latency_us)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("gpu_cluster network.topology=a100", A100),
        ("base.yaml network.topology=null", OF_BASE),
        ("base.yaml network.topology=lone.json", (4, 2, 50, 7, 100, 2)),
        ("base.yaml network.topology=h100 network.nic_gbit_s=100", (8, 8, 100, 4, 450, 1.9)),
        ("base.yaml network.nic_gbit_s=100 network.topology=h100", (8, 8, 100, 4, 450, 1.9)),
        ("base.yaml network={intra_host_gbyte_s:null} network.topology=h100", (8, 8, 400, 4, None, 1.9)),
        ("base.yaml network.topology.scale=2 network.topology=a100", (8, 8, 400, 2, 600, 0.95)),
        ("site/own.yaml", (4, 4, 100, 1, 100, 2)),
        ("later.yaml", (4, 3, 100, 1, 100, 2)),
        ("later.yaml network.topology.scale=10", (4, 4, 1000, 0.3, 1000, 0.2)),
        ("scaled.yaml", (4, 4, 1000, 0.3, 1000, 0.2)),
        ("scaled.yaml network.topology=h100", H100),
        ("site/own.yaml network.topology=null", (8, 2, 50, 1, 9, 0)),
        ("site/own.yaml network.topology=lone.json", (4, 2, 50, 1, 100, 2)),
    ],
)
def test_precedence(words, expected):
    name, *overrides = words.split()
    assert filled(fleetsim.load_scenario(name, overrides)) == expected


@pytest.mark.parametrize("step", [1, -1])
def test_a_swept_key_wins_in_either_order(step):
    grid = {"network.topology": ["a100", "h100"], "network.nic_gbit_s": [100, 150]}
    axes = [[Override.of(key, value) for value in values] for key, values in grid.items()]
    points = plan_points({"base": read_scenario("base.yaml")}, axes[::step], {})
    networks = [point.prepared.setup.scenario.network for point in points]
    speeds = sorted((network.intra_host_gbyte_s, network.nic_gbit_s) for network in networks)
    assert speeds == [(300, 100), (300, 150), (450, 100), (450, 150)]


def test_a_sweep_from_python_runs_at_each_profile_s_speeds(tmp_path):
    loaded = fleetsim.load_scenario("site/own.yaml")
    slow = write_profile(tmp_path / "slow.json", switch(remote_beta=160, remote_invbw=163))
    points = fleetsim.sweep(loaded, {"network.topology": [tmp_path / "site" / "p.json", slow]}).points
    # A second of compute, and 1.5 times 100 GB through 50 and 25 GB/s.
    assert [p["metrics"]["step_p50_s"]["mean"] for p in points] == pytest.approx([4, 7], rel=0.01)


@pytest.mark.parametrize("profile", ["a100", "lone.json"])
def test_a_loaded_scenario_cannot_shed_its_profile_and_keep_the_speeds(profile):
    loaded = fleetsim.load_scenario("base.yaml", [f"network.topology={profile}"])
    with pytest.raises(fleetsim.InputError, match=r"would stay in .*intra_host_gbyte_s"):
        fleetsim.sweep(loaded, {"network.topology": [None]})


def test_a_scenario_made_by_hand_gets_its_profile():
    scenario = fleetsim.Scenario(run=BASE["run"], fleet={"hosts": 1}, network={"topology": "a100"})
    assert filled(fleetsim.simulate(scenario).scenario) == A100


def test_a_result_reruns_from_anywhere_with_inputs_of_one_name(tmp_path, capsys):
    (tmp_path / "P.json").write_text("host,start,end\na,1,2\n")
    assert main(["scenario=later.yaml", "replay.file=P.json", "replay.time_unit=hours", "out=first"]) == 0
    moved = shutil.move(tmp_path / "first", tmp_path / "moved")
    shutil.rmtree(tmp_path / "site")
    (tmp_path / "P.json").unlink()
    assert main(["scenario=moved/scenario.yaml", "out=again"]) == 0
    for name in ("summary.json", "details.json", "scenario.yaml"):  # The details hold the fingerprint.
        assert (tmp_path / "again" / name).read_text() == (moved / name).read_text()
    scenario = fleetsim.load_result(moved).scenario
    assert filled(scenario) == (4, 3, 100, 1, 100, 2)
    assert (scenario.network.topology.kind, scenario.network.topology.scale) == ("HubAndSpoke", 1)
    assert len({path.name.lower() for path in (moved / "inputs").iterdir()}) == 2


def test_an_exact_folder_keeps_the_profile(tmp_path):
    record = exact_folder.ExactRecord(
        fleetsim.load_scenario("later.yaml"), {**stamp(), "transient": {"day": [0]}}, 1, 1
    )
    exact_folder.save(record, tmp_path / "out", "page")
    shutil.rmtree(tmp_path / "site")
    again = fleetsim.load_scenario("out/scenario.yaml")
    assert json.loads((tmp_path / "out" / "inputs" / "p.json").read_text()) == switch()
    assert folder.check_out(tmp_path / "out", "exact", fingerprint(again, input_files(again)))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("network.topology=a100 network.kind=torus", "network.topology: describes a host on a switched"),
        ("network.topology=A100", "Did you mean 'a100'?"),
        ("network.topology=a100,h100", "add -m"),
        ("network.topology=5", "network.topology: should be a shipped name"),
        ("network.topology.scale=2", "network.topology.file: is required"),
        ("network.topology=a100 network.topology.scale=0", "network.topology.scale: should be above 0"),
        ("network.topology=a100 network.topology.scal=2", "network.topology.scal: unknown key 'scal'. Did"),
        ("network.topology=base.yaml", "base.yaml: name: is required"),
        ("network.topology=a100 fleet=3", "fleet: should be a mapping"),
    ],
)
def test_refusals(words, message, capsys):
    assert main(["scenario=base.yaml", *words.split()]) == 2
    assert message in capsys.readouterr().err


def test_loading_needs_no_numpy():
    code = (
        "import sys; from fleetsim.cli.request import parse_request as parse;"
        "parse(['scenario=hardware/h100', 'fleet.hosts=1', 'network.topology=a100']).one_scenario('');"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0


@pytest.mark.parametrize(
    ("chunk_bytes", "words", "warns"),
    [(None, [], True), (10**6, [], False), (None, ["network.topology.chunk_bytes=1000"], False)],
)
def test_a_run_warns_of_guessed_units(tmp_path, chunk_bytes, words, warns):
    write_profile(tmp_path / "p.json", switch(chunk_bytes=chunk_bytes))
    result = fleetsim.simulate(fleetsim.load_scenario("base.yaml", ["network.topology=p.json", *words]))
    assert any("chunk_bytes 1,048,576" in warning for warning in result.summary["warnings"]) == warns


def test_a_run_lists_the_keys_that_win_over_the_profile():
    def warnings(*words):
        scenario = fleetsim.load_scenario("base.yaml", ["network.topology=a100", *words])
        return " ".join(fleetsim.simulate(scenario).summary["warnings"])

    assert "network.nic_gbit_s is 100, not 200" in warnings("network.nic_gbit_s=100")
    assert "topology" not in warnings()
