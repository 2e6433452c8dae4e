"""Randomness keyed by name, never by position, so that two scenarios meet the same luck.

Arrivals come from numpy generators. Each fault then carries a 64-bit key, and all its later draws
(detection, each try of each remedy, the restart) are hashes of that key and a label.
"""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Protocol

import numpy as np

from fleetsim.models.sampling import sampler
from fleetsim.scenario.draws import Draw

_MASK = 2**64 - 1
ALL_CLUSTERS = ""
"""Stands in for a cluster's name in the draws of what several share."""


def _digest(parts: tuple[object, ...], size: int) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=size).digest())


def label(*parts: str) -> int:
    """The number that stands for one kind of draw in `uniform`."""
    return _digest(parts, 8)


def derive(key: int, label: int, attempt: int = 0) -> int:
    """The key of something that follows from a fault, by the SplitMix64 mixing function."""
    x = ((key ^ label) + (attempt + 1) * 0x9E3779B97F4A7C15) & _MASK
    x = ((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    x = ((x ^ (x >> 27)) * 0x94D049BB133111EB) & _MASK
    return x ^ (x >> 31)


def uniform(key: int, label: int, attempt: int = 0) -> float:
    """A number strictly between 0 and 1."""
    return ((derive(key, label, attempt) >> 12) + 0.5) / 2**52


class KeyedDraw(Protocol):
    def __call__(self, key: int, attempt: int = 0) -> float: ...


def keyed(draw: Draw, label: int) -> KeyedDraw:
    """From a key to its value of the draw."""
    if isinstance(draw, int | float):
        return lambda key, attempt=0: draw
    sample = sampler(draw)
    return lambda key, attempt=0: sample(uniform(key, label, attempt))


@dataclass(frozen=True)
class Streams:
    seed: int
    replicate: int
    cluster: str

    @property
    def of_all(self) -> "Streams":
        return Streams(self.seed, self.replicate, ALL_CLUSTERS)

    def generator(self, *name: str | int) -> np.random.Generator:
        return np.random.default_rng(_digest((self.seed, self.replicate, self.cluster, *name), 16))

    def key(self, *name: str | int) -> int:
        """The key of a fault that no generator made."""
        return _digest((self.seed, self.replicate, self.cluster, *name), 8)
