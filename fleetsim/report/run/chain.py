"""The geometry of the host chain's drawing: a row a state, and an arc for each move that happened."""

import math
from dataclasses import dataclass

from fleetsim.report import colors, words
from fleetsim.results.record import RunRecord

WIDTH = 1000
_LEFT, _RIGHT = 300, 680  # The edges of the column of states.
_ROW, _BOX, _GROUP_GAP = 54, 46, 16


@dataclass(frozen=True)
class Node:
    state: str
    caption: str
    color: str
    y: float
    x: float = _LEFT
    width: float = _RIGHT - _LEFT
    height: float = _BOX


@dataclass(frozen=True)
class Arc:
    old: str
    new: str
    moves: str
    color: str
    path: str
    tip: str
    stroke: float
    label_x: float
    label_y: float


@dataclass(frozen=True)
class Chain:
    nodes: list[Node]
    arcs: list[Arc]
    height: float
    width: float = WIDTH


def chain_of(record: RunRecord) -> Chain:
    moves: dict[tuple[str, str], float] = {}
    for name, entry in record.details.get("moves", {}).items():
        old, new = name.split()
        moves[old, new] = entry["mean"]
    nodes = _nodes(record, moves)
    ends = _ends(nodes, moves)
    row = {state: number for number, state in enumerate(nodes)}
    arcs = []
    for (old, new), count in sorted(moves.items(), key=lambda move: -move[1]):
        # Onward moves bow out to the right and moves back to the left, further the more rows they pass.
        side, edge = (1, _RIGHT) if row[new] > row[old] else (-1, _LEFT)
        reach = side * (22 + 270 * (abs(row[new] - row[old]) - 0.5) / len(nodes))
        start, end, bend = ends[old, new][0], ends[old, new][1], edge + reach * 4 / 3
        arcs.append(
            Arc(
                old=old,
                new=new,
                moves=words.amount(count),
                color=nodes[old].color,
                path=f"M{edge},{start:g} C{bend:g},{start:g} {bend:g},{end:g} {edge + side * 8},{end:g}",
                tip=f"M{edge},{end:.1f} l{side * 10},-5 v10 z",
                stroke=round(0.8 + 5 * math.sqrt(count / max(moves.values())), 1),
                label_x=round(edge + reach, 1),
                label_y=round((start + end) / 2, 1),
            )
        )
    return Chain(list(nodes.values()), arcs, height=max(node.y for node in nodes.values()) + _BOX + 8)


def _nodes(record: RunRecord, moves: dict[tuple[str, str], float]) -> dict[str, Node]:
    visited = {state for move in moves for state in move}
    nodes: dict[str, Node] = {}
    y, group = 4.0 - _ROW - _GROUP_GAP, ""
    for state, entry in record.summary["host_states"].items():
        if entry["mean"] or state in visited:
            y += _ROW if state.split(".")[0] == group else _ROW + _GROUP_GAP
            group, hosts = state.split(".")[0], entry["mean"] * record.whole.fleet.hosts
            share = (
                words.share(entry["mean"])
                if entry["mean"] > 0.01
                else f"{words.amount(100 * entry['mean'])}%"
            )
            caption = f"{share} of host-time, {words.amount(hosts)} hosts on average"
            nodes[state] = Node(state, caption, colors.STATES.get(state, colors.OTHER), y)
    return nodes


def _ends(nodes: dict[str, Node], moves: dict[tuple[str, str], float]) -> dict[tuple[str, str], list[float]]:
    """Spread the arcs along each side of each box, so that long ones enclose short ones."""
    ends = {move: [0.0, 0.0] for move in moves}
    for state, node in nodes.items():
        for onward in (True, False):
            touching = [m for m in moves if state in m and (nodes[m[1]].y > nodes[m[0]].y) == onward]
            touching.sort(key=lambda move: 1 / (nodes[move[0]].y + nodes[move[1]].y - 2 * node.y))
            for slot, move in enumerate(touching):
                ends[move][move.index(state)] = node.y + _BOX * (slot + 0.5) / len(touching)
    return ends
