"""A set of small integers that gives up its lowest members quickly."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_BLOCK = 1024


class Pool:
    """One flag a member, and one a block that may hold members, so a search skips the empty blocks."""

    def __init__(self, size: int) -> None:
        self._flags = bytearray(size)
        self._blocks = bytearray(size // _BLOCK + 1)
        self._flag_array = np.frombuffer(self._flags, dtype=np.bool_)
        self._block_array = np.frombuffer(self._blocks, dtype=np.bool_)
        self._members = 0

    def __len__(self) -> int:
        return self._members

    def set(self, number: int, member: bool) -> None:
        self._members += member - self._flags[number]
        self._flags[number] = member
        if member:
            self._blocks[number // _BLOCK] = True

    def set_many(self, numbers: Numbers, members: NDArray[np.bool_]) -> None:
        self._members += int(np.count_nonzero(members)) - int(np.count_nonzero(self._flag_array[numbers]))
        self._flag_array[numbers] = members
        self._block_array[numbers[members] // _BLOCK] = True

    def lowest(self, count: int) -> list[int]:
        """Up to `count` members, one by one."""
        found: list[int] = []
        count, block = min(count, self._members), -1
        while len(found) < count:
            block = self._blocks.index(True, block + 1)
            stop = (block + 1) * _BLOCK
            number = self._flags.find(True, block * _BLOCK, stop)
            self._blocks[block] = number >= 0
            while number >= 0:
                found.append(number)
                number = self._flags.find(True, number + 1, stop) if len(found) < count else -1
        return found

    def lowest_array(self, count: int) -> Numbers:
        """The same as an array operation, for placing a whole job."""
        if count <= 64:
            return np.array(self.lowest(count), dtype=np.int64)
        return np.flatnonzero(self._flag_array)[:count]
