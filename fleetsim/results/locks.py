"""One writer in a folder at a time. The system drops a lock when its process dies, so none goes stale."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fleetsim.errors import InputError


@contextmanager
def locked(folder: Path, purpose: str = "lock", *, wait: bool = True) -> Iterator[None]:
    """Locks of different purposes do not exclude one another."""
    path = folder / f".fleetsim-{purpose}"
    while True:
        with path.open("ab") as file:
            if not _take(file.fileno(), wait=wait):
                raise InputError(
                    f"out: another command is writing in {folder}. Wait, or choose a new folder."
                )
            if not _is_at(file.fileno(), path):  # The last holder removed it meanwhile.
                continue
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
            return


def _take(descriptor: int, *, wait: bool) -> bool:
    """Where the system or the disk has no locks, the work goes ahead without."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False
