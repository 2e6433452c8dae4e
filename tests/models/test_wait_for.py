"""The wait-for graph against brute force."""

import itertools
import math
import random
from typing import NamedTuple

import numpy as np

from fleetsim.models.wait_for import cycle_through, stuck_among


class Wait(NamedTuple):
    wants: set
    holds: set
    healthy: set


def can_ever_start(waits, cap):
    """Try every order in which the repairs could run."""
    started = set()
    for order in itertools.permutations(waits):
        for done, host in enumerate(order):
            held = set().union(*(waits[other].holds for other in order[done:]))
            if waits[host].healthy & set(order[done:]) or len(held | waits[host].wants) > cap:
                break
            started.add(host)
    return started


def test_the_stuck_repairs_are_those_that_no_order_starts():
    draw, kinds = random.Random(1), set()
    for _ in range(300):
        waits = {}
        for host in range(draw.randint(2, 5)):
            wants = {host, *draw.sample(range(8), draw.randint(0, 3))}
            healthy = {other for other in range(8) if other != host and draw.random() < 0.15}
            waits[host] = Wait(wants, {place for place in wants if draw.random() < 0.5}, healthy)
        held = set().union(*(wait.holds for wait in waits.values()))
        cap = draw.choice([max(4, len(held)), max(5, len(held)), math.inf])
        stuck = stuck_among(waits, cap, set(), set())
        assert stuck == waits.keys() - can_ever_start(waits, cap)
        kinds.add((bool(stuck), len(stuck) == len(waits)))
        if stuck:  # What is known already changes nothing.
            known = min(stuck)
            rest = {host: wait for host, wait in waits.items() if host != known}
            assert stuck_among(rest, cap, {known}, waits[known].holds) == stuck - {known}
    assert len(kinds) == 3


def test_a_cycle_is_all_that_reach_one_another():
    generator = np.random.default_rng(2)
    for _ in range(50):
        edges = generator.random((7, 7)) < 0.2
        reaches = np.linalg.matrix_power(edges + np.eye(7), 7) > 0
        for host in range(7):
            found = cycle_through(host, lambda here, edges=edges: np.flatnonzero(edges[here]).tolist())
            assert sorted(found) == np.flatnonzero(reaches[host] & reaches[:, host]).tolist()
