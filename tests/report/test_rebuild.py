"""`fleetsim report DIR`."""

import errno
import json
import os
import re
import shutil
from functools import cache

import pytest

import fleetsim
from fleetsim.cli.report import main
from fleetsim.errors import InputError
from fleetsim.results.sweep_folder import SweepFolder
from tests.report import kinds
from tests.report.test_pages import Page
from tests.support import scenario

MARKERS = {"clusters": "summary.json", "sweep": "sweep.json", "exact": "exact.json", "risk": "risk.json"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    @cache
    def make(kind):
        folder = tmp_path_factory.mktemp(kind)
        kinds.SAVED[kind](folder)
        return folder

    return make


@pytest.fixture
def copy_of(original, tmp_path):
    return lambda kind: shutil.copytree(original(kind), tmp_path / "a copy")


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def refusal(folder):
    (folder / "report.html").write_text("the old page")
    with pytest.raises(InputError) as caught:
        main([str(folder)])
    assert (folder / "report.html").read_text() == "the old page"
    return str(caught.value)


@pytest.mark.parametrize("kind", kinds.SAVED)
def test_a_copied_folder_gives_the_same_page(original, copy_of, capsys, kind):
    page = copy_of(kind) / "report.html"
    page.unlink()
    capsys.readouterr()
    assert main([str(page.parent), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "kind": kind.replace("clusters", "run"),
        "report": str(page),
    }
    is_same = page.read_bytes() == (original(kind) / "report.html").read_bytes()
    assert is_same  # A diff of two such files would take minutes.


def test_a_point_of_a_sweep_gets_the_page_of_a_run(copy_of):
    folder = copy_of("sweep")
    point = folder / json.loads((folder / "sweep.json").read_text())["points"][1]["folder"]
    main([str(point)])
    assert "80 accelerators, 10 hosts" in Page(point).text


def test_a_moved_folder_needs_no_file_outside_it(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("host,start,end\na,2024-01-01 01:00,2024-01-01 05:00\n")
    fleetsim.simulate(scenario(fleet={"hosts": 2}, replay={"file": str(log)})).save(tmp_path / "here")
    log.unlink()
    assert main([str((tmp_path / "here").rename(tmp_path / "there"))]) == 0


def test_text_that_reading_respells_is_not_taken_for_an_edit(tmp_path):
    fleetsim.simulate(scenario(description="cafe\u0301\u00a0run", fleet={"hosts": 1})).save(tmp_path)
    assert main([str(tmp_path)]) == 0


def killed_sweep(folder, monkeypatch, hosts, after):
    save, saved = SweepFolder.save_point, []

    def save_until_killed(*arguments):
        if len(saved) == after:
            raise KeyboardInterrupt
        saved.append(save(*arguments))

    with monkeypatch.context() as patch:
        patch.setattr(SweepFolder, "save_point", save_until_killed)
        with pytest.raises(KeyboardInterrupt):
            sweep_over(hosts, folder)


def sweep_over(hosts, folder):
    return fleetsim.sweep(scenario(kinds.FLEET, kinds.AT_WORK), {"fleet.hosts": hosts}, out=folder)


@pytest.mark.parametrize("ended_before", [[], [10]])
def test_a_killed_sweep_shows_the_points_that_finished(tmp_path, monkeypatch, ended_before):
    if ended_before:
        sweep_over(ended_before, tmp_path)
    killed_sweep(tmp_path, monkeypatch, [10, 4, 5, 6], after=3 - len(ended_before))
    main([str(tmp_path)])
    page, resumed = Page(tmp_path), sweep_over([10, 4, 5, 6], tmp_path).table.set_index("fleet.hosts")
    curve = page.charts["fleet_goodput"]["data"][-1]
    assert (curve["x"], curve["y"]) == ([4, 5, 10], list(resumed.fleet_goodput[[4, 5, 10]]))
    assert "This sweep has not ended" in page.text


def test_a_killed_sweep_names_and_ranks_its_points_as_a_whole_one_does(tmp_path, monkeypatch):
    sizes = [{"hosts": 1, "count": 2}, {"hosts": 2, "count": 3}, {"hosts": 4, "count": 1}]
    base = scenario(kinds.FLEET, kinds.AT_WORK)
    with monkeypatch.context() as patch:
        patch.setattr(SweepFolder, "close", lambda *_: None)
        fleetsim.sweep(base, {"jobs.j": sizes}, out=tmp_path)
    main([str(tmp_path)])
    killed = Page(tmp_path).charts
    fleetsim.sweep(base, {"jobs.j": sizes}, out=tmp_path)
    assert Page(tmp_path).charts == killed


def test_a_sweep_killed_early_has_one_point_or_says_how_to_resume(tmp_path, monkeypatch):
    killed_sweep(tmp_path, monkeypatch, [4, 5], after=0)
    assert re.search(r"no point has finished.* resumes", refusal(tmp_path))
    killed_sweep(tmp_path, monkeypatch, [4, 5], after=1)
    main([str(tmp_path)])
    assert "1 point." in Page(tmp_path).text


@pytest.mark.parametrize("kind", MARKERS)
@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[: len(text) // 2], "is not valid JSON"),
        (lambda text: '{"tests": 12}', "is no result of fleetsim"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade fleetsim"),
        (lambda text: text.replace('"warnings"', '"notes"'), "warnings is missing"),
        (lambda text: re.sub(r'"low": [^,]+', '"low": "0.5"', text), "low holds the wrong kind"),
        (lambda text: re.sub(r'"low": [^,]+', '"low": NaN', text), "low holds the wrong kind"),
        (lambda text: re.sub(r'"(availability|pilot)"', '"other"', text), "is damaged"),
    ],
)
def test_a_damaged_marker_is_named(copy_of, kind, damage, said):
    marker = copy_of(kind) / MARKERS[kind]
    marker.write_text(damage(marker.read_text()))
    assert re.match(f"{re.escape(str(marker))}.*{said}", refusal(marker.parent))


def without_the_last_line(text):
    return "".join(text.splitlines(keepends=True)[:-1])


@pytest.mark.parametrize(
    ("kind", "name", "damage"),
    [
        ("clusters", "replicates.csv", without_the_last_line),
        ("clusters", "daily.csv", without_the_last_line),
        ("clusters", "daily.csv", lambda text: text.replace("goodput_low", "other")),
        ("clusters", "details.json", lambda text: "{}"),
        ("clusters", "details.json", None),
        ("clusters", "scenario.yaml", None),
        ("clusters", "scenario.yaml", lambda text: text.replace("hosts: 6", "hosts: 60")),
        ("exact", "scenario.yaml", lambda text: text.replace("hosts: 6", "hosts: many")),
        ("exact", "scenario.yaml", lambda text: text.replace("days: 30", "days: 60")),
        ("exact", "details.json", lambda text: "{}"),
        ("risk", "exceedance.csv", without_the_last_line),
        ("risk", "exceedance.csv", None),
    ],
)
def test_any_other_damaged_file_is_named(copy_of, kind, name, damage):
    path = copy_of(kind) / name
    if damage:
        path.write_text(damage(path.read_text()))
    else:
        path.unlink()
    assert name in refusal(path.parent)


def test_a_sweep_that_lacks_later_metrics_opens(copy_of):
    def as_before(summary):
        for row in summary["points"]:
            del row["metrics"]["cost_usd"], row["metrics"]["finish_days"]

    sweep = copy_of("sweep")
    edit(sweep / "sweep.json", as_before)
    main([str(sweep)])
    assert {"frontier_energy_mwh", "frontier_cost_usd"} & set(Page(sweep).charts) == {"frontier_energy_mwh"}
    assert "goodput" in repr(fleetsim.load_result(sweep)).lower()


def test_what_is_no_results_folder_is_refused(original, tmp_path):
    assert "holds none of summary.json, sweep.json" in refusal(tmp_path)
    (tmp_path / "overhead.html").touch()
    for path, said in (
        (tmp_path, "run the command again"),
        (tmp_path / "overhead.html", "run the command again"),
        (tmp_path / "absent", "absent: cannot be read"),
        (original("exact") / "report.html", "Name its folder"),
        ("", "DIR is empty"),
    ):
        with pytest.raises(InputError, match=said):
            main([str(path)])


def test_a_read_only_folder_is_refused(copy_of, monkeypatch):
    """The disk is faked, since permissions do not bind root."""

    def refuse(path, content):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    folder = copy_of("exact")
    monkeypatch.setattr("fleetsim.results.atomic._write", refuse)
    assert "report.html: cannot be written: Read-only file system" in refusal(folder)
