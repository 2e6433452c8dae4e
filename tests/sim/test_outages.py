"""Domains, the grid and incidents that come at random, against timelines and closed forms."""

import math
import re

import pytest
from pytest import approx  # noqa: PT013

from fleetsim import InputError
from fleetsim.sim.incidents import cuts_of, occurrences
from fleetsim.sim.streams import Streams
from tests.support import assert_agrees, at, exponential, mean, run, scenario, timeline

DARK, UP = "down.no_power", "serving.healthy"
RACKS = {"run": {"days": 1}, "fleet": {"hosts": 7, "hosts_per_rack": 2}}
CRASH = {"faults": {"dead": {"fixed_by": {"fix": 1}}}, "repair": {"remedies": {"fix": {"time_h": 5}}}}
BLACKOUT = {"blackout": {"at_h": 2, "for_h": 10, "takes": "grid"}}


@pytest.mark.parametrize(
    ("takes", "domains", "hosts", "state"),
    [
        ("power_domain", [1], [4, 5, 6], DARK),
        ("cooling_domain", [0], [0, 1, 2, 3, 4, 5], DARK),
        ("switch", [1, 3], [2, 3, 6], "down.unreachable"),
        ("cooling", [], range(7), DARK),
    ],
)
def test_an_incident_takes_its_whole_domain(takes, domains, hosts, state):
    moves = timeline(
        RACKS,
        power={"racks_per_domain": 2},
        cooling={"racks_per_domain": 3},
        incidents={"i": {"at_h": 1, "for_h": 2, "takes": takes, "domains": domains}},
    )
    assert moves == [(1, host, state) for host in hosts] + [(3, host, UP) for host in hosts]


@pytest.mark.parametrize(("takes", "hosts_wh"), [("switch", 7 * 24), ("power_domain", 7 * 24 - 2 * 2)])
def test_a_lost_domain_stops_a_job_once(takes, hosts_wh):
    result = run(
        RACKS,
        power={"racks_per_domain": 1, "host_w": 1},
        incidents={"i": {"at_h": 1.5, "for_h": 2, "takes": takes, "domains": [0]}},
        jobs={"j": {"hosts": 7, "checkpoint_min": 60, "restart_min": 15}},
    )
    assert mean(result, "interruptions") == 1
    assert mean(result, "lost_hours") == approx(56 * (0.5 + 2 + 0.25))
    assert mean(result, "energy_mwh") * 1e6 == approx(hosts_wh)
    assert mean(result, "recovery_h") == approx(2)
    assert mean(result, "repair_p50_h") is None


@pytest.mark.parametrize(
    ("grid", "dark_h"),
    [
        ({}, [(2, 12)]),
        ({"battery_min": 30}, [(2.5, 12)]),
        ({"battery_min": 600}, []),
        ({"battery_min": 6, "generators": 1, "start_min": 6}, []),
        ({"battery_min": 6, "generators": 1, "start_min": 30}, [(2.1, 2.5)]),
        ({"generators": 1, "fuel_h": 4}, [(6, 12)]),
        ({"generators": 1, "start_min": 60, "fuel_h": 4}, [(2, 3), (7, 12)]),
        ({"generators": 3, "start_chance": 0}, [(2, 12)]),
        ({"generators": 3, "transfer_chance": 0}, [(2, 12)]),
    ],
)
def test_batteries_then_generators_meet_a_failure_of_the_grid(grid, dark_h):
    moves = timeline(fleet={"hosts": 1}, grid=grid, incidents=BLACKOUT)
    assert moves == [move for start, end in dark_h for move in ((start, 0, DARK), (end, 0, UP))]


def test_too_few_generators_throttle():
    result = run(
        run={"days": 1},
        fleet={"hosts": 2},
        power={"busy_w": 100, "speed_exponent": 1},
        grid={"generators": 3, "generators_needed": 4},
        incidents=BLACKOUT,
        jobs={"j": {"hosts": 2}},
    )
    assert mean(result, "goodput") == approx(1 - 10 / 24 / 4)


def test_racks_come_back_in_turn_and_a_second_cut_starts_that_over():
    moves = timeline(
        fleet={"hosts": 3},
        power={"recovery": {"racks_per_min": 1 / 60, "boot_min": 30}},
        incidents={**BLACKOUT, "again": {"at_h": 13, "for_h": 1, "takes": "power"}},
    )
    assert moves[3:] == [(12.5, 0, UP), (13, 0, DARK), (14.5, 0, UP), (15.5, 1, UP), (16.5, 2, UP)]


def test_a_blackout_draws_nothing():
    result = run(RACKS, power={"host_w": 1, "idle_w": 1, "network_w": 7, "pue": 2}, incidents=BLACKOUT)
    assert mean(result, "energy_mwh") * 1e6 == approx(2 * 70 * 14)
    assert mean(result, "power_swing_mw") * 1e6 == approx(2 * 70)


def test_some_hosts_do_not_come_back():
    result = run(
        CRASH,
        run={"days": 1, "replicates": 20},
        fleet={"hosts": 100},
        power={"recovery": {"fail_chance": 0.3, "fault": "dead"}},
        incidents=BLACKOUT,
    )
    assert_agrees(result.replicates["faults"], 30, precision=6)
    assert (mean(result, "recovery_h"), mean(result, "repair_p50_h")) == approx((15, 5))


def test_a_repair_goes_on_in_the_dark():
    moves = timeline(CRASH, fleet={"hosts": 1}, incidents={**at((1, "dead", 0)), **BLACKOUT})
    assert moves == [(1, 0, "repair.automated"), (2, 0, DARK), (12, 0, UP)]


@pytest.mark.parametrize(("takes", "hosts"), [("switch", 4), ("power", 1)])
def test_random_incidents_give_the_availability_of_a_queue_with_endless_servers(takes, hosts):
    result = run(
        run={"days": 60, "warmup_days": 5, "replicates": 12},
        fleet={"hosts": hosts},
        incidents={"i": {"per_year": 365 * 2, "for_h": exponential(3), "takes": takes}},
    )
    assert_agrees(result.replicates["availability"], math.exp(-0.25), precision=0.05)
    assert mean(result, "recovery_h") is None


def test_generators_start_by_the_binomial():
    site = scenario(
        fleet={"hosts": 1},
        grid={"generators": 3, "generators_needed": 2, "start_chance": 0.7, "transfer_chance": 0.9},
        incidents=BLACKOUT,
    )
    years = [Streams(0, replicate, "main") for replicate in range(4000)]
    left = [min((c.leaves for c in cuts_of(occurrences(site, s), site.grid, s)), default=1) for s in years]
    for share, chance in ((0, 0.1 + 0.9 * 0.3**3), (0.5, 0.9 * 3 * 0.7 * 0.3**2)):
        assert left.count(share) / 4000 == approx(chance, abs=4 * math.sqrt(chance * (1 - chance) / 4000))


def test_a_higher_rate_a_longer_run_or_more_domains_only_add_incidents():
    def drawn(per_year, days, hosts):
        incident = {"per_year": per_year, "for_h": exponential(100), "takes": "switch"}
        site = scenario(run={"days": days}, fleet={"hosts": hosts}, incidents={"i": incident})
        return {(each.at_h, each.for_h, each.domains) for each in occurrences(site, Streams(0, 0, "main"))}

    assert set() < drawn(20, 200, 5) < drawn(40, 200, 5) < drawn(40, 500, 5) < drawn(40, 500, 11)
    assert {domains for *_, domains in drawn(40, 500, 11)} == {(switch,) for switch in range(11)}


def test_a_random_incident_can_bring_faults_and_factors():
    result = run(
        run={"days": 50, "replicates": 16},
        fleet={"hosts": 10},
        faults={"f": {"rate_per_1000_host_days": 100, "effect": "latent", "clears_h": 0}},
        incidents={
            "storm": {"per_year": 365, "for_h": 6, "rate_factor": 11, "fault": "f", "hosts": [0, 1]},
        },
    )
    # Storms that overlap count once.
    assert_agrees(result.replicates["faults"], 50 + 500 * -math.expm1(-0.25) + 2 * 50, precision=45)


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"incidents": {"i": {"takes": "grid", "for_h": 1}}}, "incidents.i.at_h"),
        (
            {"incidents": {"i": {"at_h": 1, "per_year": 1, "takes": "grid", "for_h": 1}}},
            "incidents.i.per_year",
        ),
        ({"incidents": {"i": {"per_year": 1e9, "takes": "grid", "for_h": 1}}}, "incidents.i.per_year"),
        ({"incidents": {"i": {"at_h": 1, "takes": "grid"}}}, "incidents.i.for_h"),
        (
            {"incidents": {"i": {"at_h": 1, "for_h": 1, "takes": "grid", "domains": [0]}}},
            "incidents.i.domains",
        ),
        (
            {"incidents": {"i": {"at_h": 1, "for_h": 1, "takes": "switch", "domains": [4]}}},
            "incidents.i.domains",
        ),
        (
            {"incidents": {"i": {"at_h": 1, "for_h": 1, "takes": "switch", "leaves": 0.5}}},
            "incidents.i.leaves",
        ),
        ({"incidents": {"i": {"at_h": 1, "for_h": 1, "takes": "switch", "racks": [0]}}}, "incidents.i.racks"),
        ({"power": {"cap_kw": 5}}, "power.cap_kw"),
        ({"power": {"recovery": {"fail_chance": 0.1}}}, "power.recovery.fault"),
        ({"power": {"recovery": {"fault": "nope"}}}, "power.recovery.fault"),
    ],
)
def test_bad_input_names_its_key(change, key):
    with pytest.raises(InputError, match=f"^{key}: "):
        scenario(RACKS, change)


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"cooling": {"pue": 1.3}}, "Did you mean 'power.pue'?"),
        ({"power": {"battery_min": 5}}, "Did you mean 'grid.battery_min'?"),
        ({"pooling": {"move_min": 5}}, "for a scenario with clusters"),
        ({"region": "west"}, "for a scenario with clusters"),
        ({"jobs": {"j": {"hosts": 1, "clusters": ["a"]}}}, "for a scenario with clusters"),
        ({"power": {"cap_kw": "1,200"}}, "without commas"),
        (
            {"fleet": None, "clusters": {"a": {}}, "policy": {"degraded": "keep"}},
            "clusters.NAME.policy.degraded",
        ),
    ],
)
def test_a_key_in_the_wrong_place_is_shown_the_right_one(change, hint):
    with pytest.raises(InputError, match=re.escape(hint)):
        scenario(RACKS, change)
