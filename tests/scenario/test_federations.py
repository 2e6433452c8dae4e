"""Scenarios of several clusters: loading, overrides, saving, sweeps, warnings, and every key."""

import functools
import re
import shutil
from pathlib import Path

import pytest

import fleetsim
from fleetsim import InputError
from fleetsim.scenario.federation import Federation
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.schema import Scenario
from fleetsim.studies.inputs import Preparer
from tests.federations import site
from tests.scenario.test_every_key import keys_of
from tests.support import ROOT, at, run, scenario, write_scenario

FAN = {"repair": {"remedies": {"fix": {"time_h": 1, "part": "fan"}}}, "parts": {"fan": {"stock": 0}}}
BASE = {
    "run": {"days": 1, "replicates": 1, "workers": 1},
    "clusters": {
        "a": site(2, FAN, region="west", incidents=at((2, "dead", 0), (9, "dead", 1), (10, "dead", 0))),
        "b": site(4, FAN, region="east", speed=2),
    },
    "jobs": {"g": {"accelerators": 2, "clusters": ["a", "b"], "checkpoint_gbyte": 100}},
    "queue": {"classes": {"x": {"jobs_per_day": 6, "max_accelerators": 1}}},
    "incidents": {"cut": {"region": "west", "at_h": 2.25, "for_h": 1, "takes": "storage"}},
    "depots": {"d": {"part": "fan", "stock": 1, "lead_time_h": 12, "ship_h": 3}},
    "pooling": {"move_after_h": 0.5},
    "policy": {"placement": "in_order"},
}


def changed(words):
    return functools.reduce(lambda data, word: Override.parse(word).apply(data), words.split(), BASE)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scenario(tmp_path / "two.yaml", **BASE)
    return lambda *words: fleetsim.load_scenario("two.yaml", words)


def test_a_federation_extends_another(load):
    Path("sites").mkdir()
    write_scenario(Path("sites/c.yaml"), fleet={"hosts": 7}, replay={"file": "log.csv"}, run={"days": 99})
    clusters = {"a": {"extends": None, "fleet": {"hosts": 3}}, "b": "sites/c.yaml"}
    write_scenario(Path("more.yaml"), extends="two.yaml", clusters=clusters, depots=None)
    a, b = fleetsim.load_scenario("more.yaml").clusters.values()
    assert (a.fleet.hosts, a.region) == (3, "west")
    assert (b.fleet.hosts, b.region, b.run.days) == (7, None, 1)
    assert Path(b.replay.file) == Path("sites/log.csv").absolute()


@pytest.mark.parametrize(
    ("words", "hosts"),
    [
        (["clusters.a.fleet.hosts=5"], {"a": 5, "b": 4}),
        (["clusters.a={fleet:{hosts:5}}"], {"a": 5, "b": 4}),
        (["clusters={a:{fleet:{hosts:5}},b:{fleet:{hosts:6}}}"], {"a": 5, "b": 6}),
        (["+clusters.c=tpu_pod", "depots=null"], {"a": 2, "b": 4, "c": 1024}),
        (["+clusters.c.fleet.hosts=3", "clusters.c.fleet.hosts=9", "depots=null"], {"a": 2, "b": 4, "c": 9}),
        (["clusters.b={extends:tpu_pod}", "depots=null", "jobs=null"], {"a": 2, "b": 1024}),
        (["clusters.b.speed=3", "clusters.b=null", "jobs.g.clusters=[]"], {"a": 2}),
    ],
)
def test_overrides_of_every_shape(load, words, hosts):
    assert {name: each.fleet.hosts for name, each in load(*words).clusters.items()} == hosts


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("clusters.aa.fleet.hosts=5", "clusters.aa: there is no 'aa' in clusters. Did you mean 'a'?"),
        ("clusters.a.fleet.host=5", "clusters.a.fleet.host: unknown key"),
        ("clusters.a.jobs.j.hosts=1", "clusters.a.jobs.j.hosts: there is no 'j'"),
        ("clusters.a.run.days=3", "clusters.a.run.days: all clusters share one run"),
        ("clusters.a.speed=0", "clusters.a.speed: should be at least"),
        ("clusters.a=3", "clusters.a: should be a shipped name"),
        ("clusters.a=nowhere", "clusters.a.extends: 'nowhere' is no shipped scenario"),
        ("clusters.a=two.yaml", "clusters.a.extends: has clusters of its own"),
        ("clusters.z=null", "clusters.z: null removes an inherited entry"),
        ("clusters.a=null clusters.b=null", "clusters: should be a mapping of 1 to"),
        ("clusters.a.speed=2 clusters=[]", "clusters: should be a mapping of 1 to"),
        ("clusters.a.speed=2 clusters=null", "incidents.cut.region: unknown key"),
        ("+clusters.c/d.fleet.hosts=1", "clusters.c/d: a cluster's name"),
        ("clusters.a.replay.file=gone.csv", "clusters.a.replay.file: "),
        ("clusters.a.policy.degraded=x", "clusters.a.policy.degraded: there is no policy"),
        ("clusters.a.queue.file=two.yaml queue.file=two.yaml", "clusters.a.queue: has the class 'logged'"),
        ("fleet.hosts=3", "fleet: belongs to one cluster"),
        ("jobs.g.hosts=2", "jobs.g.accelerators: is required for a global"),
        ("jobs.g.accelerators=4", "jobs.g.accelerators: the job needs 4 hosts"),
        ("jobs.g.clusters=[c]", "jobs.g.clusters: there is no 'c'"),
        ("jobs.g.policy.degraded=x", "jobs.g.policy.degraded: there is no policy"),
        ("+jobs.a/j.accelerators=1", "jobs.a/j: should hold no '/'"),
        ("+clusters.a.jobs.g.hosts=1", "jobs.g: clusters.a has this name too"),
        ("queue.classes.x.max_accelerators=8", "queue.classes.x.max_accelerators: no cluster"),
        ("queue.load_factor=1e6 run.days=9", "queue.classes.x.jobs_per_day: a replicate could hold"),
        ("incidents.cut.region=north", "incidents.cut.region: there is no 'north'"),
        ("depots.d.part=belt", "depots.d.part: there is no 'belt'"),
        ("depots.d.stock=null", "depots.d.stock: is required"),
        ("clusters.b.parts.fan.stock=null", "clusters.b.parts.fan.stock: is unlimited"),
        ("+depots.e={part:fan,stock:1}", "depots.e.clusters: depots.d supplies"),
        ("policy.placement=x", "policy.placement: there is no policy"),
    ],
)
def test_bad_input_names_the_full_key(load, words, start):
    with pytest.raises(InputError, match=f"^{re.escape(start)}"):
        Preparer().prepare(load(*words.split()))


def test_the_longest_step_on_the_slowest_cluster_is_no_error():
    assert scenario(changed("jobs.g.compute_s=1e12 clusters.a.speed=0.5"))


def test_exact_refuses_several_clusters(load):
    with pytest.raises(InputError, match=r"^clusters: "):
        fleetsim.exact(load())


@pytest.mark.slow
def test_a_saved_result_runs_again_without_its_files_and_on_more_workers(load):
    for name, host in (("a", "x,1,2"), ("b", "y,3,9")):
        Path(name).mkdir()
        Path(name, "log.csv").write_text(f"host,start,end\n{host}\n")
    Path("a/jobs.csv").write_text("submit,duration,gpus\n1,2,1\n")
    shutil.copy(ROOT / "scenarios/topologies/a100.json", "b/host.json")
    words = [f"clusters.{name}.replay={{file:{name}/log.csv,time_unit:hours}}" for name in "ab"]
    words += ["queue={file:a/jobs.csv,time_unit:hours}", "clusters.b.network.topology=b/host.json"]
    first = fleetsim.simulate(load(*words, "run.replicates=2", "run.events=true"))
    first.save("out")
    for name in "ab":
        shutil.rmtree(name)
    assert first.scenario.clusters["b"].fleet.accelerators_per_host == 8
    assert fleetsim.load_result("out").summary == first.summary
    assert fleetsim.load_result("out").replicates.equals(first.replicates)
    assert fleetsim.simulate(fleetsim.load_scenario("out/scenario.yaml", ["run.workers=2"])).summary == (
        first.summary
    )
    assert {row.split(",")[1] for row in Path("out/events.csv").read_text().split()} == {"cluster", "a", "b"}


def test_a_sweep_resumes_and_warns_of_a_diluted_log(load):
    Path("log.csv").write_text("host,start,end\nx,0,12\n")
    two = load("clusters.b.replay={file:log.csv,time_unit:hours}")
    [point] = fleetsim.sweep(two, {"clusters.b.fleet.hosts": [4]}, out="out").points
    written = Path("out", point["folder"], "summary.json").stat().st_mtime_ns
    both = fleetsim.sweep(two, {"clusters.b.fleet.hosts": [4, 8]}, out="out")
    assert Path("out", point["folder"], "summary.json").stat().st_mtime_ns == written
    assert list(both.table["clusters.b.availability"]) == pytest.approx([7 / 8, 15 / 16])
    diluted = [
        any(w.startswith("In b: fleet.hosts varies") for w in p["warnings"]) for p in (point, *both.points)
    ]
    assert diluted == [False, True, True]


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("jobs.g.clusters=[] jobs.g.accelerators=4", "The job 'g' never goes to a. jobs.g.accelerators"),
        ("jobs=null queue=null", "clusters.b.speed does nothing"),
        ("jobs.g.clusters=[a] queue=null", "pooling and policy.placement do nothing"),
        ("jobs=null pooling.rebalance_h=1", "pooling.rebalance_h does nothing"),
        ("pooling={move_after_h:null,move_min:5}", "No job moves"),
        ("jobs.g.checkpoint_gbyte=0 pooling.wan_gbit_s=1", "A move carries no data"),
        ("queue.time_unit=hours", "queue.time_unit does nothing"),
        ("clusters.a.parts.fan.lead_time_h=5", "In a: parts.fan.lead_time_h does nothing"),
        ("jobs.g.regrow_after_h=1", "In a, b: jobs.g.regrow_after_h does nothing"),
        ("clusters.a.faults.dead.rate_per_1000_host_days=1 run.warmup_days=0.5", "In a: The warm-up"),
        ("jobs.g.count=3 queue.classes.x.jobs_per_day=9 jobs.g.priority=1 incidents=null "
         "clusters.a.incidents=null", "No job in the size group"),
    ],
)  # fmt: skip
def test_warnings(words, warning):
    assert any(each.startswith(warning) for each in run(changed(words)).summary["warnings"])


def test_no_cluster_is_blamed_for_global_jobs_that_went_elsewhere():
    """All are placed in a, which is dark, and all work in b."""
    data = changed(
        "jobs=null depots=null clusters.a.incidents=null incidents.cut={at_h:0,for_h:23.99,takes:grid}"
    )
    data["policy"] = {"placement": "to_a"}
    result = run(data, policies={"to_a": lambda: lambda view: "b" if view.leaving else "a"})
    assert result.replicates["clusters.a.jobs_submitted"][0] >= 2
    assert [each for each in result.summary["warnings"] if "did any work" in each] == []


def test_the_queue_of_a_global_log_may_grow(tmp_path):
    (file := tmp_path / "jobs.csv").write_text(
        "submit,duration,gpus\n" + "".join(f"{h},50,4\n" for h in range(96))
    )
    result = run(changed("run.days=4 jobs=null queue=null"), queue={"file": str(file), "time_unit": "hours"})
    assert [each for each in result.summary["warnings"] if "keeps growing" in each] == []


# A key, another value for it, and what else must be set for it to matter.
CASES = {
    "clusters.a.region": ("east", "incidents.cut.region=east"),
    "clusters.b.speed": ("3", ""),
    "jobs.g.clusters": ("[b]", ""),
    "jobs.g.restart_min": ("30", ""),
    "queue.classes.x.clusters": ("[a]", ""),
    "queue.classes.x.run_h": ("2", ""),
    "queue.load_factor": ("3", ""),
    "incidents.cut.region": ("east", ""),
    "incidents.cut.for_h": ("2", ""),
    "depots.d.clusters": ("[b]", ""),
    "depots.d.part": ("belt", "+clusters.a.parts.belt.stock=0 +clusters.b.parts.belt.stock=0"),
    "depots.d.stock": ("2", ""),
    "depots.d.lead_time_h": ("1", ""),
    "depots.d.ship_h": ("1", ""),
    "depots.d.batch": ("3", ""),
    "depots.d.reorder_point": ("1", ""),
    "pooling.move_after_h": ("2", ""),
    "pooling.rebalance_h": ("1", ""),
    "pooling.move_min": ("10", ""),
    "pooling.wan_gbit_s": ("1", ""),
    "pooling.move_usd_per_gbyte": ("1", ""),
    "pooling.replicated": ("true", ""),
    "policy.placement": ("fastest", ""),
}


def keys_beyond_a_plain_scenario():
    plain = set(keys_of(Scenario))
    keys = (key for key in keys_of(Federation) if key.removeprefix("clusters.NAME.") not in plain)
    return {key.removesuffix(".name") for key in keys}


def test_no_key_is_left_out():
    assert keys_beyond_a_plain_scenario() <= {re.sub(r"\.(a|b|g|x|d|cut)\.", ".NAME.", key) for key in CASES}


@functools.cache
def metrics(words):
    return run(changed(words)).summary["metrics"]


@pytest.mark.slow
@pytest.mark.parametrize("key", CASES)
def test_the_key_changes_a_metric(key):
    value, context = CASES[key]
    assert metrics(f"{context} {key}={value}") != metrics(context)
