"""A column of few distinct texts, such as hosts or causes, held as numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]
    places: NDArray[np.int64]
    """Each row's place among the names."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Labels":
        known: dict[str, int] = defaultdict(count().__next__)
        places = np.fromiter(map(known.__getitem__, cells), np.int64)
        return cls(tuple(known), places)

    @classmethod
    def blank(cls, rows: int) -> "Labels":
        return cls(("",), np.zeros(rows, np.int64))

    def __iter__(self) -> Iterator[str]:
        return map(self.names.__getitem__, self.places.tolist())

    def where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """The rows whose name passes."""
        return np.array([bool(test(name)) for name in self.names], np.bool_)[self.places]

    def renamed(self, rename: Callable[[str], str]) -> "Labels":
        new = Labels.of(map(rename, self.names))
        return Labels(new.names, new.places[self.places])

    def merged(self, key: Callable[[str], str]) -> "Labels":
        """Names with the same `key` become the first of them."""
        first: dict[str, str] = {}
        return self.renamed(lambda name: first.setdefault(key(name), name))

    def take(self, rows: NDArray[np.int64]) -> "Labels":
        """These rows, with just the names that they use, sorted."""
        places = self.places[rows]
        used = sorted(np.unique(places).tolist(), key=self.names.__getitem__)
        moved = np.zeros(len(self.names), np.int64)
        moved[used] = np.arange(len(used))
        return Labels(tuple(self.names[place] for place in used), moved[places])
