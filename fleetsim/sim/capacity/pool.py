"""A set of small integers that gives up its lowest members quickly."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_BLOCK = 1024


class Pool:
    """One flag a member, and one a block that may hold members, so a search skips the empty blocks."""

    def __init__(self, size: int) -> None:
        self.has = bytearray(size)
        """By number; for reading only."""
        self._blocks = bytearray(size // _BLOCK + 1)
        self._flag_array = np.frombuffer(self.has, dtype=np.bool_)
        self._block_array = np.frombuffer(self._blocks, dtype=np.bool_)
        self._members = 0

    def __len__(self) -> int:
        return self._members

    def set(self, number: int, member: bool) -> None:
        if member:
            self._members += 1 - self.has[number]
            self.has[number] = self._blocks[number // _BLOCK] = 1
        elif self.has[number]:
            self._members -= 1
            self.has[number] = 0

    def set_many(self, numbers: Numbers, members: NDArray[np.bool_]) -> None:
        self._members += int(np.count_nonzero(members)) - int(np.count_nonzero(self._flag_array[numbers]))
        self._flag_array[numbers] = members
        self._block_array[numbers[members] // _BLOCK] = True

    def lowest(self, count: int) -> list[int]:
        """Up to `count` members, one by one."""
        found: list[int] = []
        left, block = count if count < self._members else self._members, -1
        while left:
            block = self._blocks.index(1, block + 1)
            stop = (block + 1) * _BLOCK
            number = self.has.find(1, block * _BLOCK, stop)
            if number < 0:
                self._blocks[block] = 0
            while number >= 0:
                found.append(number)
                left -= 1
                number = self.has.find(1, number + 1, stop) if left else -1
        return found

    def lowest_array(self, count: int) -> Numbers:
        """The same as an array operation, for placing a whole job."""
        if count <= 64:
            return np.array(self.lowest(count), dtype=np.int64)
        return np.flatnonzero(self._flag_array)[:count].copy()  # A view would keep all the rest.
