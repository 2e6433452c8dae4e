import numpy as np
import pytest

import fleetsim
from tests.support import at, scenario

BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 3},
    "faults": {"slow": {"effect": "straggle", "slowdown": 2}},
    "incidents": at((0, "slow", 0)),
    "jobs": {"j": {"hosts": 2}},
}


def test_a_folder_changes_no_figure(tmp_path):
    grid = {"faults.slow.slowdown": np.array([2, 4]), "policy.degraded": ["keep", "evict"]}
    for out in (None, tmp_path, tmp_path):
        assert list(fleetsim.sweep(scenario(BASE), grid, out=out).table.goodput) == [0.5, 1, 0.25, 1]


def test_a_failed_point_loses_no_other():
    grid = {"policy.degraded": ["broken", "keep"]}
    result = fleetsim.sweep(scenario(BASE), grid, policies={"broken": lambda: lambda _: 1 / 0})
    assert list(result.table.status) == ["failed", "ok"]
    assert "ZeroDivisionError" in repr(result)


@pytest.mark.parametrize(
    "grid", [{"run.seed": []}, {"run.seed": "12"}, {"run.seed": range(200), "run.days": range(200)}]
)
def test_a_grid_needs_a_sane_number_of_values(grid):
    with pytest.raises(fleetsim.InputError, match=r"run\.seed"):
        fleetsim.sweep(scenario(BASE), grid)


def test_growing_the_fleet_under_a_log_is_a_warning(tmp_path):
    (tmp_path / "log.csv").write_text("host,start,end\na,1,23\n")
    base = scenario(BASE, replay={"file": str(tmp_path / "log.csv"), "time_unit": "hours"})
    for out in (None, tmp_path / "sweep"):
        assert "fleet.hosts varies" in repr(fleetsim.sweep(base, {"fleet.hosts": [3, 4]}, out=out))
    assert "fleet.hosts varies" not in repr(fleetsim.sweep(base, {"jobs.j.hosts": [1, 2]}))
