"""A column of text, packed so that a million rows take little more memory than their characters."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

BLOCK_ROWS = 256
"""Few enough that a block's rows are freed before the garbage collector walks through them."""
_BETWEEN = "\0"  # Decoded text never holds one.


class Cells:
    """Quick to walk through, and slow to index."""

    def __init__(self, cells: Iterable[str] = ()) -> None:
        self._blocks: list[str] = []
        rest = iter(cells)
        while block := list(islice(rest, BLOCK_ROWS)):
            self.add_block(block)

    def add_block(self, cells: Iterable[str]) -> None:
        self._blocks.append(_BETWEEN.join(cells))

    def blocks(self) -> Iterator[list[str]]:
        return (block.split(_BETWEEN) for block in self._blocks)

    def blanked(self, words: Collection[str]) -> "Cells":
        """With an empty cell for each that is one of these lower-case `words`, in any letter case."""
        result = Cells()
        for block in self._blocks:
            lower = block.lower()
            if any(word in lower for word in words):
                result.add_block("" if cell.lower() in words else cell for cell in block.split(_BETWEEN))
            else:
                result._blocks.append(block)
        return result

    def any_holds(self, part: str) -> bool:
        return any(part in block for block in self._blocks)

    def isascii(self) -> bool:
        return all(map(str.isascii, self._blocks))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.blocks())

    def __getitem__(self, row: int) -> str:
        return next(islice(self, row, None))
