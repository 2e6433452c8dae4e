"""The transfers of the four-stage AllReduce pipeline, for three hosts or more.

It is derived from the idea published as OptCC, and is not that paper's code. A host is its place in
`slowdowns`, which says how many times slower than a healthy one its port is.
"""

from collections.abc import Sequence

from tests.twin.transfers import Round, Schedule, Transfer


def four_stages(slowdowns: Sequence[float], segments: int) -> Schedule:
    """The fastest hosts form a ring, and the slowest host meets it once each way for each section.

    Segment j is two halves, whose stages run in different orders, and a star block for each host
    outside the ring that has bandwidth left:

        round     j               j + 1           j + 2       j + 3
        half A    reduce-scatter  upload          download    all-gather
        half B    download        reduce-scatter  all-gather  upload
        star                      gather          return

    Any other slow host hands in its section during the reduce-scatter, and gets the sum during the
    all-gather.
    """
    *faster, slowest = sorted(range(len(slowdowns)), key=slowdowns.__getitem__)
    ring = [host for host in faster if slowdowns[host] == slowdowns[faster[0]]]
    others = faster[len(ring) :]
    shares = owner_shares(slowdowns)
    schedule = _empty(rounds=segments + 3, ticks=max(1, len(ring) - 1))
    for segment in range(segments):
        first, second, third, fourth = schedule.rounds[segment : segment + 4]
        for place, owner in enumerate(ring):
            from_owner = ring[place:] + ring[:place]
            to_owner = [*from_owner[1:], owner]

            a = _new_piece(schedule, shares[owner] / segments / 2)
            _reduce(first, a, to_owner, others)
            second.spread.append(Transfer(owner, slowest, a, adds=True))
            third.spread.append(Transfer(slowest, owner, a, adds=False))
            _hand_out(fourth, a, from_owner, others)

            b = _new_piece(schedule, shares[owner] / segments / 2)
            first.spread.append(Transfer(slowest, to_owner[0], b, adds=True))
            _reduce(second, b, to_owner, others)
            _hand_out(third, b, from_owner, others)
            fourth.spread.append(Transfer(owner, slowest, b, adds=False))
        for owner in (*others, slowest):
            _star(schedule, segment + 1, owner, shares[owner] / segments, len(slowdowns))
    return schedule


def stars(slowdowns: Sequence[float], segments: int) -> Schedule:
    """No ring: every host has a star block. It suits any slowdowns, but has all pairs talk at once."""
    schedule = _empty(rounds=segments + 1, ticks=1)
    for owner, share in enumerate(owner_shares(slowdowns)):
        for segment in range(segments):
            _star(schedule, segment, owner, share / segments, len(slowdowns))
    return schedule


def owner_shares(slowdowns: Sequence[float]) -> list[float]:
    """The share of the buffer that each host sums, so that the ports of all who own some are equally busy.

    Each way, a port carries the buffer once, and its host's share another hosts - 2 times.
    """
    extra, owners = len(slowdowns) - 2, sorted(slowdowns)
    while (busy := (len(owners) + extra) / sum(1 / slowdown for slowdown in owners)) < owners[-1]:
        owners.pop()  # It is busier than that with no share at all.
    return [max(0.0, busy / slowdown - 1) / extra for slowdown in slowdowns]


def _empty(rounds: int, ticks: int) -> Schedule:
    return Schedule([], [Round([[] for _ in range(ticks)], []) for _ in range(rounds)])


def _new_piece(schedule: Schedule, share: float) -> int:
    schedule.shares.append(share)
    return len(schedule.shares) - 1


def _reduce(during: Round, piece: int, path: list[int], leaves: list[int]) -> None:
    """Into the path's last host: a hop a tick along the path, and straight from the leaves."""
    for tick in range(len(path) - 1):
        during.ticks[tick].append(Transfer(path[tick], path[tick + 1], piece, adds=True))
    during.spread.extend(Transfer(leaf, path[-1], piece, adds=True) for leaf in leaves)


def _hand_out(during: Round, piece: int, path: list[int], leaves: list[int]) -> None:
    """The reverse, from the path's first host."""
    for tick in range(len(path) - 1):
        during.ticks[tick].append(Transfer(path[tick], path[tick + 1], piece, adds=False))
    during.spread.extend(Transfer(path[0], leaf, piece, adds=False) for leaf in leaves)


def _star(schedule: Schedule, start: int, owner: int, share: float, hosts: int) -> None:
    if share:
        piece, leaves = _new_piece(schedule, share), [host for host in range(hosts) if host != owner]
        _reduce(schedule.rounds[start], piece, [owner], leaves)
        _hand_out(schedule.rounds[start + 1], piece, [owner], leaves)
