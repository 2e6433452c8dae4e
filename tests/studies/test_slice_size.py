"""The named sweep `slice_size`, as shipped but shorter, against closed forms."""

import itertools
import json
import math

import numpy as np
import pytest
from scipy import stats

from fleetsim.cli.main import main
from tests.support import skip_the_launcher

AVAILABILITIES = (0.99, 0.995, 0.999)
CUBES_A_SLICE = (1, 4, 8, 16, 32, 48)
REPLICATES = 8


def sweep(folder, days, *words):
    """With a fixed repair time, hosts have forgotten their start after about one repair."""
    short = [f"run.days={days}", "run.warmup_days=14", f"run.replicates={REPLICATES}", "run.workers=1"]
    assert main(["-m", "experiment=slice_size", *short, *words, f"out={folder}"]) == 0
    return json.loads((folder / "sweep.json").read_text("utf-8"))["points"]


def margin(point, days, variance):
    """4 standard errors, from the variance at an instant and a correlation that fades over one repair.
    The sample's own would be 0 wherever the pod seldom gains or loses a slice."""
    repairs = days * 24 / point["overrides"]["repair.remedies.repair.time_h"]
    return 4 * math.sqrt(variance / (repairs * REPLICATES))


@pytest.mark.slow
def test_the_optical_curves_follow_the_binomial(tmp_path, monkeypatch):
    skip_the_launcher(monkeypatch)
    days, usable = 56, np.arange(65)
    points = sweep(tmp_path, days, "network.wiring=ocs")
    for point, (up, cubes) in zip(points, itertools.product(AVAILABILITIES, CUBES_A_SLICE), strict=True):
        repair_days = point["overrides"]["repair.remedies.repair.time_h"] / 24
        assert 1 / (1 + 0.8e-3 * repair_days) == pytest.approx(up, abs=1e-6)
        assert point["overrides"]["jobs.slice"] == {"accelerators": 64 * cubes, "count": 64 // cubes}

        chances, shares = stats.binom.pmf(usable, 64, up**16), usable // cubes * cubes / 64
        expected = chances @ shares
        allowed = margin(point, days, chances @ (shares - expected) ** 2) + 1e-9
        assert point["metrics"]["fleet_goodput"]["mean"] == pytest.approx(expected, abs=allowed)

        fixed_blocks, nothing_stranded = cubes * (64 // cubes) * up ** (16 * cubes) / 64, up
        assert abs(expected - (fixed_blocks if cubes > 1 else nothing_stranded)) > allowed


@pytest.mark.slow
def test_a_lone_static_slice_runs_whenever_one_of_its_six_boxes_is_whole(tmp_path):
    days, up = 182, 0.999
    only = ("repair.remedies.repair.time_h=30.03", "jobs.slice={accelerators: 3072, count: 1}")
    [point] = sweep(tmp_path, days, "network.wiring=static", *only)
    cubes = list(itertools.product(range(4), repeat=3))
    boxes = [{cube for cube in cubes if cube[axis] != face} for axis in range(3) for face in (0, 3)]
    runs = sum(
        (-1) ** (size + 1) * up ** (16 * len(set().union(*some)))
        for size in range(1, 7)
        for some in itertools.combinations(boxes, size)
    )
    allowed = margin(point, days, runs * (1 - runs))
    assert point["metrics"]["goodput"]["mean"] == pytest.approx(runs, abs=allowed)
    assert up ** (16 * 48) < runs - allowed < runs + allowed < 1
