"""What a pass needs to know of every line at once, so that it need not visit those that cannot move."""

from typing import Generic, TypeVar

import numpy as np

_Line = TypeVar("_Line")


class LineIndex(Generic[_Line]):
    def __init__(self) -> None:
        self._table = np.zeros((3, 0))
        self._lines: list[_Line] = []
        self._place: dict[_Line, int] = {}

    def set(self, line: _Line, least_hosts: int, priority: int, shortest_h: float) -> None:
        place = self._place.setdefault(line, len(self._lines))
        if place == len(self._lines):
            self._lines.append(line)
            if place == self._table.shape[1]:
                self._table = np.pad(self._table, ((0, 0), (0, place + 16)))
        self._table[:, place] = least_hosts, priority, shortest_h

    def remove(self, line: _Line) -> None:
        place, last = self._place.pop(line), self._lines.pop()
        if last is not line:
            self._lines[place], self._place[last] = last, place
            self._table[:, place] = self._table[:, len(self._lines)]

    def columns(self) -> np.ndarray:
        """The three figures that `set` takes, a row for each."""
        return self._table[:, : len(self._lines)]

    def chosen(self, mask: np.ndarray) -> list[_Line]:
        return [self._lines[place] for place in mask.nonzero()[0].tolist()]
