"""Files, `extends` and overrides."""

import gzip
import re

import pytest

from fleetsim import InputError, load_scenario
from fleetsim.scenario.shipped import shipped_files


def load(tmp_path, text, *overrides):
    (tmp_path / "mine.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_scenario(tmp_path / "mine.yaml", overrides)


def test_a_file_lies_over_what_it_extends(tmp_path):
    scenario = load(
        tmp_path,
        """
extends: tpu_pod
faults:
  straggler: null
  host_crash: {detect_h: {mean: 2}, fixed_by: {reseat: null}}
repair:
  remedies: {reseat: {time_h: {dist: exponential, mean: 1e-1}}}
  shifts: {weekday: {end: 18:00}}
jobs: {pretrain: {hosts: 256}}
parts:
  # tray: {stock: 9}
""",
    )
    assert "straggler" not in scenario.faults
    assert scenario.faults["host_crash"].detect_h.model_dump() == {"dist": "exponential", "mean": 2}
    assert list(scenario.faults["host_crash"].fixed_by) == ["reboot", "swap_tray"]
    assert scenario.repair.remedies["reseat"].time_h.model_dump() == {"dist": "exponential", "mean": 0.1}
    assert (scenario.repair.shifts["weekday"].start, scenario.repair.shifts["weekday"].end) == (
        "08:00",
        "18:00",
    )
    assert (scenario.jobs["pretrain"].hosts, scenario.jobs["pretrain"].shape) == (256, None)
    assert next(iter(scenario.jobs)) == "pretrain"
    assert scenario.parts["tray"].stock == 4


def test_paths_count_from_the_file_that_holds_them(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "base.yaml").write_text("fleet: {hosts: 4}\nreplay: {file: log.csv}")
    monkeypatch.chdir(tmp_path)
    assert load(tmp_path, "extends: site/base.yaml").replay.file == str(tmp_path / "site" / "log.csv")
    assert load_scenario("site/base.yaml", ["replay.file=x.csv"]).replay.file == str(tmp_path / "x.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_scenario_reads_however_it_was_saved(tmp_path, encoding):
    content = "description: Café ${oc.env:HOME}\r\nfleet:\u00a0{hosts: 1e3}\r\n".encode(encoding)
    for saved in (content, gzip.compress(content)):
        scenario = load(tmp_path, saved)
        assert (scenario.description, scenario.fleet.hosts) == ("Café ${oc.env:HOME}", 1000)


def test_overrides():
    scenario = load_scenario(
        "tpu_pod",
        [
            "description=Zürich: a #1 pod",
            "+parts.fan.stock=3",
            "parts.fan.lead_time_h={dist:weibull,mean:5,shape:2}",
            "parts.tray.stock=null",
            "repair.shifts.weekday.days=[mon,tue]",
            "repair.shifts.weekday.start=7:30",
            "~faults.straggler",
            "jobs.prototype=null",
            "policy.degraded={name: mine, limit: 2}",
            "policy.degraded.other=3",
        ],
    )
    assert scenario.description == "Zürich: a #1 pod"
    assert (scenario.parts["fan"].stock, scenario.parts["fan"].lead_time_h.shape) == (3, 2)
    assert scenario.parts["tray"].stock is None
    assert (scenario.repair.shifts["weekday"].days, scenario.repair.shifts["weekday"].start) == (
        ("mon", "tue"),
        "07:30",
    )
    assert "straggler" not in scenario.faults
    assert "prototype" not in scenario.jobs
    assert scenario.policy.degraded.parameters == {"limit": 2, "other": 3}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("fleet.hots=4", "fleet.hots: unknown key 'hots'. Did you mean 'hosts'?"),
        ("flet.hosts=4", "flet.hosts: unknown key 'flet'. Did you mean 'fleet'?"),
        ("jobs.pretrain.restart_min.sigm=1", "Did you mean 'sigma'?"),
        ("faults.straggler.slowdown.mean=2", "unknown key 'mean'. Choose from: dist, values."),
        ("faults.stragler.slowdown=2", "there is no 'stragler' in faults. Did you mean 'straggler'?"),
        ("faults.stragler=null", "faults.stragler: null removes"),
        ("jobs={new:{hosts:1}}", "there is no 'new' in jobs"),
        ("fleet.hosts=0", "fleet.hosts: should be at least 1 (got 0)"),
        ("fleet.hosts=1e9", "fleet.hosts: should be at most"),
        ("fleet.hosts=2.5", "fleet.hosts: should be a whole number"),
        ("fleet.hosts=true", "fleet.hosts: should be a number"),
        ("fleet.hosts=1000", "fleet.hosts: a torus is made of whole cubes"),
        ("run.days=.nan", "run.days: should be"),
        ("run.days=1,2", "add -m"),
        ("run.days", "not an override"),
        ("run..days=1", "not a key"),
        ("run.headline_job=pretrian", "run.headline_job: there is no 'pretrian'"),
        ("network.kind=mesh", "network.kind: should be 'switched' or 'torus'"),
        ("jobs.pretrain.checkpoint_min=0", "jobs.pretrain.checkpoint_min: should be above 0 or 'auto'"),
        (
            "jobs.pretrain.restart_min={dist:normal}",
            "jobs.pretrain.restart_min: should be a number, or a mapping",
        ),
        ("jobs.pretrain.restart_min={dist:gamma,mean:1}", "jobs.pretrain.restart_min.shape: is required"),
        ("jobs.pretrain.restart_min=-1", "jobs.pretrain.restart_min: should be at least 0"),
        ("jobs.pretrain.hosts=2048", "jobs.pretrain.hosts: the job needs 2048 hosts"),
        ("jobs.pretrain.hosts=24", "jobs.pretrain.hosts: a slice of a cube or more takes whole cubes"),
        ("jobs.pretrain.accelerators=6", "jobs.pretrain.accelerators: only a job given as fewer"),
        ("jobs.pretrain.shape=[2,4,8]", "jobs.pretrain.shape: 2x4x8 chips make no box"),
        ("jobs.pretrain={hosts:16,accelerators:4}", "jobs.pretrain: its hosts and accelerators"),
        ("network.wiring=static jobs.pretrain.hosts=80", "inside the static pod"),
        ("network.kind=switched", "jobs.pretrain.shape: only a torus"),
        ("+jobs.new.count=2", "jobs.new: needs a size"),
        ("faults.straggler.slowdown=0.5", "faults.straggler.slowdown: should be at least 1"),
        (
            "faults.straggler.rate_per_1000_host_days=1e11",
            "faults.straggler.rate_per_1000_host_days: a replicate",
        ),
        ("faults.host_crash.fixed_by.reboot=1.5", "faults.host_crash.fixed_by.reboot: should be at most 1"),
        (
            "faults.host_crash.fixed_by.rebot=1",
            "fixed_by.rebot: there is no 'rebot' in repair.remedies. Did you",
        ),
        (
            "faults.chip_failure.fixed_by.swap_tray=0",
            "faults.chip_failure.fixed_by: nothing fixes this crash",
        ),
        ("repair.playbooks.host_crash=[reboot]", "repair.playbooks.host_crash: none of its remedies"),
        ("repair.playbooks.host_crash=[pray]", "repair.playbooks.host_crash: there is no 'pray'"),
        ("repair.playbooks.smoke=[reboot]", "repair.playbooks.smoke: there is no 'smoke'"),
        (
            "repair.playbooks.link_down=[reboot] repair.remedies.reboot.time_h=0",
            "repair.remedies.reboot.time_h:",
        ),
        ("repair.remedies.swap_tray.part=try", "repair.remedies.swap_tray.part: there is no 'try' in parts"),
        ("repair.shifts.weekday.end=25:00", "repair.shifts.weekday.end: should be a time of day"),
        ("+incidents.x={at_h:1,fault:fire,hosts:[0]}", "incidents.x.fault: there is no 'fire'"),
        ("+incidents.x={at_h:1,fault:straggler,hosts:[1024]}", "incidents.x.hosts: there is no host 1024"),
    ],
)
def test_bad_values_name_their_key(overrides, message):
    with pytest.raises(InputError) as refusal:
        load_scenario("tpu_pod", overrides.split())
    assert message in str(refusal.value)


BOMB = "a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "mine.yaml: is not a scenario"),
        ("run: {days: 1}", "fleet.hosts: is required"),
        ("fleet: {hosts: 1}\nfleet: {hosts: 2}", "mine.yaml, line 2: .*duplicate key"),
        ("fleet:\n\thosts: 1", "mine.yaml, line 2: .*tab"),
        ("fleet: !!python/object/apply:os.getcwd []", "mine.yaml, line 1"),
        ("extends: mine.yaml", "circle"),
        ("extends: tpu_pdo", "Did you mean 'tpu_pod'"),
        ("format: 2\nnew_key: 1", "Upgrade fleetsim"),
        ("a: &a [*a]", "nests deeper"),
        (BOMB, "expands past"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_files_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("name", shipped_files())
def test_every_shipped_value_is_sourced_or_an_assumption(name):
    for line in shipped_files()[name].read_text().splitlines():
        setting, _, comment = line.partition("#")
        key, _, value = setting.strip().partition(":")
        if re.sub(r"&\w+", "", value).strip() and key not in ("format", "extends", "description"):
            assert "assumption" in comment or "[" in comment, line


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("bom.components.gpu.fru=board", "bom.components.gpu.fru: there is no 'board' in bom.frus"),
        ("+bom.nodes.gpu={}", "bom.components.gpu: bom.nodes has this name too"),
        ("bom.components.gpu.count=9", "bom.components.gpu.loses.accelerators: 9 such units"),
        ("bom.nodes.compute.count=4096", "bom.frus.riser_cable.count:"),
        ("faults.dead_gpu.unit=gpus", "faults.dead_gpu.unit: there is no 'gpus'"),
        ("faults.worn_hbm.life_days=9", "faults.worn_hbm.life_days: should be a weibull"),
        ("faults.worn_hbm.life_days.mean=1e-5", "faults.worn_hbm.life_days: a replicate could hold"),
        ("faults.worn_hbm.worsens_h=null", "faults.worn_hbm.worsens_h: is required"),
        ("faults.hbm_failure={worsens_to: worn_hbm, worsens_h: 1}", "faults.worn_hbm.worsens_to: .* circle"),
        ("faults.host_hang.relapse_h=0", "faults.host_hang.relapse_h: is required"),
        ("faults.host_hang={wrong_host: 1, detect_h: 0}", "faults.host_hang.detect_h: takes no time"),
        ("faults.host_hang={scope: rack, batch_chance: 0.1}", "faults.host_hang.batch_chance:"),
        ("faults.host_hang={batch_chance: 0.1, batch_hosts: 300}", "faults.host_hang.batch_hosts:"),
        (
            "faults.host_hang={life_days: {dist: weibull, mean: 1, shape: 10}, clears_h: 0}",
            "faults.host_hang.life_days: a replicate could hold",
        ),
        ("faults.host_hang.by_hour=[1, 2]", "faults.host_hang.by_hour: should hold 24"),
        ("faults.silent_corruption.unit=null", "faults.silent_corruption.fixed_by: nothing fixes"),
        ("diagnosis.screens.deep.sensitivity.rust=1", "diagnosis.screens.deep.sensitivity.rust: there is no"),
        ("diagnosis.screens.deep.time_h=0", "diagnosis.screens.deep.time_h: should be a second"),
        ("diagnosis.screens.deep.every_h=1e-4", "diagnosis.screens.deep.every_h: a replicate could hold"),
        ("diagnosis.test_above=0.9", "diagnosis.test_above: should be at most"),
        (
            "repair.playbooks.host_hang=[reboot, stress]",
            "repair.playbooks.host_hang: should end with a remedy",
        ),
        ("repair.remedies.swap_board.part=cable", "repair.remedies.swap_board.part:"),
        ("repair.remedies.reseat.in_service=true", "repair.remedies.reseat.in_service:"),
        ("repair.priorities.fire=1", "repair.priorities.fire: there is no 'fire'"),
        ("parts.cable.reorder_point=21", "parts.cable.reorder_point: should be at most"),
        ("+campaigns.c={at_h: 0, remedy: swap_board}", "campaigns.c.remedy:"),
        ("+incidents.i={at_h: 0}", "incidents.i.fault: is required"),
        ("+incidents.i={at_h: 0, fault: dead_gpu}", "incidents.i.hosts: is required"),
        ("+incidents.i={at_h: 0, fault: dead_gpu, racks: [32]}", "incidents.i.racks: there is no rack 32"),
        ("+incidents.i={at_h: 0, fault: dead_gpu, hosts: [0], rate_factor: 2}", "incidents.i.for_h:"),
        (
            "+incidents.i={at_h: 0, for_h: 1, rate_factor: {dead_gpu: -1}}",
            "incidents.i.rate_factor.dead_gpu: should",
        ),
        ("+regimes={a: {mean_days: 1}, b: {mean_days: 1, next: {a: 0}}}", "regimes.b.next: nothing leads"),
    ],
)
def test_a_bad_repair_loop_names_its_key(override, message):
    with pytest.raises(InputError, match=f"^({message})"):
        load_scenario("repair_shop", [override])
