"""Cables, optical switches, and the links that a repair cuts."""

import pytest
from pytest import approx  # noqa: PT013

from fleetsim import InputError
from fleetsim.scenario.geometry import pod_of
from fleetsim.scenario.neighbors import links_of
from tests.by_hand import BACK, host_hours, job_budget, means
from tests.support import assert_agrees, at, exponential, mean, run, scenario, timeline

POD = {
    "run": {"days": 1},
    "fleet": {"hosts": 16, "accelerators_per_host": 4},
    "network": {"kind": "torus", "link_gbyte_s": 50},
    "repair": {"remedies": {"mend": {"time_h": 6}}},
}
CUBE = {"jobs": {"j": {"hosts": 16, "gradient_gbyte": 150}}}
DEGRADED = "serving.degraded_nic"


def step_s(links):
    """Of CUBE, whose three axes carry two links' worth each while they are whole."""
    return 1 + 2 * 63 / 64 * 3 / links


def breaks(unit, **keys):
    return {"fabric_faults": {"f": {"unit": unit, "remedy": "mend", **keys}}}


@pytest.mark.parametrize(("unit", "level"), [("cable", "cables_down"), ("switch", "switches_down")])
def test_a_job_routes_round_it_until_it_is_mended(unit, level):
    result = run(POD, CUBE, breaks(unit, at_h=[2]))
    assert job_budget(result)["slow_network"] == approx(6 * (1 - step_s(6) / step_s(5)), abs=1e-5)
    assert means(result, level, "availability", "faults", "interruptions") == (0.25, 1, 1, 0)
    assert host_hours(result) == ({DEGRADED: 6} if unit == "cable" else {})


def test_a_switch_spares_a_slice_below_a_cube_and_a_static_pod():
    assert mean(run(POD, CUBE, breaks("switch", at_h=[2]), jobs={"j": {"hosts": 8}}), "goodput") == 1
    static = run(POD, CUBE, breaks("switch", at_h=[2]), network={"wiring": "static"})
    assert means(static, "goodput", "faults") == (1, 0)
    assert any("static wiring has no optical switches" in line for line in static.summary["warnings"])


def test_scripted_faults_strike_units_that_work():
    result = run(POD, CUBE, breaks("switch", at_h=[0] * 4), network={"optical_switches": 3})
    assert mean(result, "faults") == 3
    assert job_budget(result)["slow_network"] == approx(6 * (1 - step_s(6) / step_s(3)), abs=1e-5)


def test_a_cable_waits_for_its_part_and_a_technician():
    """The part comes at 5 h and the shift at 9 h; then an hour's travel and six of work."""
    repair = {
        "remedies": {"mend": {"technician": True, "part": "cable"}},
        "shifts": {"day": {"start": "09:00", "end": "17:00"}},
        "travel_h": 1,
    }
    layers = POD, breaks("cable", at_h=[2]), {"repair": repair}
    parts = {"cable": {"stock": 0, "lead_time_h": 3}}
    assert [(time_h, state) for time_h, _, state in timeline(*layers, parts=parts)] == [
        (2, DEGRADED),
        (16, BACK),
    ]
    result = run(*layers, parts=parts)
    assert means(result, "parts_used", "good_parts_swapped", "technician_utilization") == (1, 0, 7 / 8)
    assert result.summary["warnings"] == []


def test_a_new_host_does_not_mend_its_cable():
    result = run(
        POD,
        breaks("cable", at_h=[0]),
        faults={"dead": {"fixed_by": {"mend": 1}}},
        incidents=at((1, "dead", *range(16))),
        repair={"retirement": {"repairs": 1, "replacement_h": 2}},
    )
    assert host_hours(result) == {"retired": 32, DEGRADED: 4}


@pytest.mark.parametrize(
    ("policy", "mend_h", "evictions"),
    [("keep", 20, 0), ("evict", 1, 1), ("break_even", 1, 0), ("break_even", 20, 1)],
)
def test_a_job_moves_if_the_cable_stays_down_long_enough(policy, mend_h, evictions):
    """It loses 9% of its time, against half an hour's restart."""
    result = run(
        POD,
        CUBE,
        breaks("cable", at_h=[0]),
        run={"replicates": 6},
        fleet={"hosts": 32},
        repair={"remedies": {"mend": {"time_h": mend_h}}},
        jobs={"j": {"restart_min": 30}},
        policy={"degraded": policy},
    )
    assert result.replicates.evictions.max() == evictions
    assert result.replicates.goodput.min() < 1


def test_switches_against_the_closed_form():
    """Each is down 1/5 of the time, so an axis of two is whole with the chance 16/25."""
    result = run(
        POD,
        CUBE,
        breaks("switch", rate_per_1000_unit_days=1000),
        run={"days": 25, "warmup_days": 2, "replicates": 16},
        network={"optical_switches": 6},
        repair={"remedies": {"mend": {"time_h": exponential(6)}}},
    )
    whole, hit = 16 / 25, 9 / 25
    chances = whole**3, 3 * whole**2 * hit, 3 * whole * hit**2, hit**3
    goodput = sum(chance * step_s(6) / step_s(6 - axes) for axes, chance in enumerate(chances))
    assert_agrees(result.replicates.switches_down, 6 / 5, 0.15)
    assert_agrees(result.replicates.goodput, goodput, 0.015)


def test_cables_against_the_closed_form():
    """Each of 192 is down 1/5 of the time, and a host is whole if all its 12 are."""
    result = run(
        POD,
        breaks("cable", rate_per_1000_unit_days=1000),
        run={"days": 3, "warmup_days": 2, "replicates": 12},
        repair={"remedies": {"mend": {"time_h": exponential(6)}}},
    )
    assert_agrees(result.replicates.cables_down, 192 / 5, 3.5)
    assert_agrees(result.replicates[f"host_states.{BACK}"], 0.8**12, 0.035)


def test_two_cables_cut_a_ring_as_often_as_they_share_one():
    """A cube of 8 chips has 24 cables in 12 rings. The host is down until its cable is mended."""
    result = run(
        POD,
        breaks("cable", at_h=[1, 2, 2, 2]),
        run={"replicates": 300},
        fleet={"hosts": 2},
        network={"hosts_per_cube": 2},
        jobs={"j": {"hosts": 2}},
    )
    assert_agrees(result.replicates.interruptions.clip(upper=1), 1 - (22 * 20 * 18) / (23 * 22 * 21), 0.11)
    assert mean(result, "host_states.down.logged") > 0


def test_another_policy_and_more_hosts_meet_the_same_cables():
    def struck(**sections):
        moves = timeline(POD, breaks("cable", rate_per_1000_unit_days=30), **sections)
        return [move for move in moves if move[1] < 16]

    assert struck() == struck(fleet={"hosts": 128}, policy={"degraded": "evict"}) != []


@pytest.mark.parametrize(
    ("wiring", "links"),
    [
        ("ocs", [(1, 2), (3, 2), (4, 1), (8, 0)]),
        ("static", [(1, 2), (4, 1), (8, 0), (51, 2), (196, 1), (776, 0)]),
    ],
)
def test_neighbors(wiring, links):
    """A cube is 2x2x4 hosts and the pod 4x4x4 cubes, both numbered with the last axis fastest."""
    pod = pod_of(scenario(POD, fleet={"hosts": 1024}, network={"wiring": wiring}))
    assert links_of(pod, 0) == links
    assert all(
        (host, axis) in links_of(pod, n) for host in range(0, 1024, 7) for n, axis in links_of(pod, host)
    )


SERVICE = {
    "fleet": {"hosts": 32},
    "faults": {"dead": {"fixed_by": {"mend": 1}}},
    "repair": {"remedies": {"mend": {"technician": True, "cuts_links": True}}},
}


def test_links_are_cut_only_while_hands_are_on_the_tray():
    moves = timeline(
        POD,
        SERVICE,
        run={"days": 2},
        incidents=at((1, "dead", 0)),
        repair={"shifts": {"day": {"start": "09:00", "end": "13:00"}}},
    )
    spells = [(9, DEGRADED), (13, BACK), (33, DEGRADED), (35, BACK)]
    assert [move for move in moves if move[1]] == [(t, n, state) for t, state in spells for n in (1, 3, 4, 8)]


@pytest.mark.parametrize(("wiring", "slowed"), [("static", True), ("ocs", False)])
def test_service_slows_the_next_cube_unless_switches_part_them(wiring, slowed):
    """The two cubes lie along z, which loses one of the job's three links' worth by half."""
    result = run(POD, SERVICE, CUBE, network={"wiring": wiring}, incidents=at((1, "dead", 16)))
    assert job_budget(result).get("slow_network", 0) == approx(
        slowed * 6 * (1 - step_s(5) / step_s(4.5)), abs=1e-5
    )


def test_work_on_both_sides_of_a_slice_does_not_crash_it():
    """Hosts 1 and 3 lie on either side of hosts 0 and 2."""
    jobs = {"j": {"hosts": 1, "count": 4, "gradient_gbyte": 1}}
    result = run(POD, SERVICE, jobs=jobs, run={"replicates": 10}, incidents=at((1, "dead", 1, 3)))
    assert mean(result, "interruptions") == 2


SWITCHED = {"network": {"kind": "switched"}}


def mend(**keys):
    return {"repair": {"remedies": {"mend": keys}}}


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ((SWITCHED, breaks("cable")), "fabric_faults.f: only a torus"),
        ((SWITCHED, {"network": {"optical_switches": 3}}), "network.optical_switches: only a torus"),
        ((SWITCHED, mend(cuts_links=True)), "repair.remedies.mend.cuts_links: only a torus"),
        ((SWITCHED, mend(neighbors="healthy")), "repair.remedies.mend.neighbors: only a torus"),
        ((breaks("cable", remedy="mnd"),), "fabric_faults.f.remedy: there is no 'mnd'"),
        ((breaks("cable"), mend(neighbors="drained")), "fabric_faults.f.remedy: 'mend' has neighbors"),
        ((breaks("cable"), {"faults": {"f": {"clears_h": 1}}}), "fabric_faults.f: a fault or a symptom"),
        ((mend(cuts_links=True, in_service=True),), "repair.remedies.mend.cuts_links: is for a remedy"),
        (
            (mend(neighbors="drained"), {"repair": {"max_hosts_out": 4}}),
            "repair.max_hosts_out: should be at least 5",
        ),
    ],
)
def test_bad_input_names_its_key(layers, message):
    with pytest.raises(InputError, match=message):
        scenario(POD, *layers)
