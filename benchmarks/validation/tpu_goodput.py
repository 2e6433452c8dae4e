"""A TPU v4 pod's goodput by slice size, with optical switches and with static wiring."""

from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats

import fleetsim
from benchmarks.validation.case import Block, Case, Table, side_by_side
from benchmarks.validation.cells import estimate_cell
from benchmarks.validation.comparison import Basis, Comparison, Estimate, Reference
from benchmarks.validation.runs import Runner, metric

CUBES, HOSTS_PER_CUBE, CHIPS_PER_CUBE = 64, 16, 64
PUBLISHED_PCT_BY_CHIPS = {2048: 50, 3072: 75}
PUBLISHED_AT = (0.99, 0.995)
STATIC_NEEDS = 0.999

_AVAILABILITIES = (*PUBLISHED_AT, STATIC_NEEDS)
_SLICES_CHIPS = (64, 256, 512, 1024, 2048, 3072)
_WIRINGS = {"ocs": "Optical", "static": "Static"}

Curves = dict[tuple[str, float, int], Estimate]
"""`fleet_goodput` in percent, by wiring, host availability and the chips of a slice."""


def run(runner: Runner, data: Path) -> list[Block]:
    curves = {
        point: _goodput_pct(runner, *point) for point in product(_WIRINGS, _AVAILABILITIES, _SLICES_CHIPS)
    }
    compared = [
        Comparison(
            f"Optical, {chips:,} chips, hosts up {up:.1%}",
            Reference.rounded(published_pct, 1),
            curves["ocs", up, chips],
            Basis.INDEPENDENT,
            "%",
            if_missed="The spare cubes sometimes run out, which a figure taken from a plot may not show.",
        )
        for chips, published_pct in PUBLISHED_PCT_BY_CHIPS.items()
        for up in PUBLISHED_AT
    ]
    rows = [
        (f"{name}, hosts up {up:.1%}", *(estimate_cell(curves[wiring, up, chips]) for chips in _SLICES_CHIPS))
        for (wiring, name), up in product(_WIRINGS.items(), _AVAILABILITIES)
    ]
    return [
        f"""**Source.** Jouppi et al., "TPU v4: An Optically Reconfigurable Supercomputer...", ISCA 2023,
        section 2 and figure 4, second-hand: {CUBES} cubes of {HOSTS_PER_CUBE} hosts, the levels of host
        availability, and the goodput of a pod filled with equal slices. We have no other points of its
        curves.""",
        "**Assumed.** As in `pod_slices`, only hosts fail, independently, and restarts cost nothing.",
        side_by_side(compared),
        f"""This is a weak test. The figures hold for chosen availabilities, so we take them for the authors'
        model, and not for a measurement. They are also plateaus: one slice runs, and the rest of the pod is
        spare. At 3,072 chips and 99.0% the closed form below gives {_optical_pct(0.99, 3072):.1f}%, so a
        longer run would miss narrowly.""",
        f"""For static wiring we have **no published figure to test against**, only the statement that it
        needs hosts up {STATIC_NEEDS:.1%} of the time. These are our whole curves, which `fleetsim -m
        experiment=slice_size` also gives:""",
        Table(("`fleet_goodput`, %, with slices of", *(f"{chips:,} chips" for chips in _SLICES_CHIPS)), rows),
        *_closed_forms(curves),
    ]


def _closed_forms(curves: Curves) -> list[Block]:
    gaps_pct = [
        abs(curves["ocs", up, chips].value - _optical_pct(up, chips))
        for up, chips in product(_AVAILABILITIES, _SLICES_CHIPS)
    ]
    return [
        f"""At host availability a, a cube is whole with chance p = a^{HOSTS_PER_CUBE}. With optical switches
        and slices of s cubes, the closed form is E[s floor(K / s)] / {CUBES} for K ~ Binomial({CUBES}, p).
        Over the {len(gaps_pct)} optical points, our largest gap from it is {max(gaps_pct):.2f} percentage
        points.""",
        f"""The usual formula for static wiring, s floor({CUBES} / s) p^s / {CUBES}, pins each slice to its
        own block. Here a slice [moves to any box that works](model.md#a-torus-pod), and running slices are
        never repacked, so the formula is no bound either way. At {STATIC_NEEDS:.1%} it gives
        {_pinned_pct(STATIC_NEEDS, 3072):.1f}% for 3,072 chips, where any of six boxes will do. For 512 chips
        it gives {_pinned_pct(STATIC_NEEDS, 512):.1f}%, but moves scatter the slices until the free cubes
        form no box.""",
    ]


def _goodput_pct(runner: Runner, wiring: str, availability: float, chips: int) -> Estimate:
    (fault,) = fleetsim.load_scenario("pod_slices").faults.values()
    up_h = 24 * 1000 / fault.rate_per_1000_host_days
    result = runner.shipped(
        "pod_slices",
        f"network.wiring={wiring}",
        f"repair.remedies.repair.time_h={up_h * (1 / availability - 1):.2f}",
        f"jobs.slice.accelerators={chips}",
        f"jobs.slice.count={CUBES * CHIPS_PER_CUBE // chips}",
    )
    return metric(result, "fleet_goodput", 100)


def _optical_pct(availability: float, chips: int) -> float:
    whole, cubes = np.arange(CUBES + 1), chips // CHIPS_PER_CUBE
    chances = stats.binom.pmf(whole, CUBES, availability**HOSTS_PER_CUBE)
    return float(100 * chances @ (whole // cubes * cubes) / CUBES)


def _pinned_pct(availability: float, chips: int) -> float:
    cubes = chips // CHIPS_PER_CUBE
    return 100 * cubes * (CUBES // cubes) * availability ** (HOSTS_PER_CUBE * cubes) / CUBES


CASE = Case("TPU v4 goodput by slice size", run)
