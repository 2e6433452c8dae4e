"""Writing so that a kill at any moment leaves nothing half-made under its final name."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fleetsim.errors import InputError
from fleetsim.results.locks import locked

Content = str | bytes | Path
"""Text, bytes, or a file to copy."""

_OURS = ".fleetsim-"
_STAGED, _ORDER = f"{_OURS}staged", f"{_OURS}order"


def entries(folder: Path) -> list[str]:
    """What the folder holds, leaving out locks, abandoned writes and the litter of file browsers."""
    names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    return [name for name in names if not name.startswith(_OURS) and name not in (".DS_Store", "Thumbs.db")]


def check_writable(folder: Path, key: str = "out") -> None:
    try:
        nearest = next(
            path for path in (folder, *folder.absolute().parents) if path.exists() or path.is_symlink()
        )
    except OSError as error:
        raise InputError(f"{key}: {folder} cannot be used: {error.strerror}.") from None
    if not nearest.is_dir():
        raise InputError(
            f"{key}: {nearest} is {'a file' if nearest.exists() else 'a broken link'}, not a folder."
        )
    try:  # Only trying tells: permission bits say nothing of read-only mounts.
        probe = _partial_in(nearest)
        probe.mkdir()
        probe.rmdir()
    except OSError as error:
        raise InputError(f"{key}: nothing can be written in {nearest}: {error.strerror}.") from None


def write_file(path: Path, content: Content) -> None:
    with _partial_for(path, path.parent) as partial:
        _write(partial, content)
        partial.replace(path)


def restore(folder: Path, files: Mapping[str, Content]) -> None:
    """Write those of the files that have gone, and touch no other."""
    for name, content in files.items():
        if not (folder / name).exists():
            write_file(folder / name, content)


def write_new_files(files: Mapping[Path, str], key: str) -> None:
    """For files that the user named with `key`. If one holds anything else, none is written."""

    def check(path: Path) -> None:
        if os.path.lexists(path) and not (
            os.path.isfile(path) and path.read_bytes() == _as_bytes(files[path])
        ):
            raise InputError(f"{key}: {path} already exists. Choose another name, or remove it.")

    for path in files:
        check_writable(path.parent, key)
        check(path)
    for path, content in files.items():
        with _partial_for(path, path.parent) as partial:
            _write(partial, content)
            try:
                os.link(partial, path)  # Unlike a rename, it never replaces what another run just wrote.
            except OSError:  # It exists, or the disk has no hard links.
                if not os.path.lexists(path):
                    partial.replace(path)
        check(path)


def write_new_file(path: Path, content: str, key: str) -> None:
    write_new_files({path: content}, key)


def write_folder(folder: Path, files: Mapping[str, Content]) -> bool:
    """Make the folder appear whole. False, with nothing written, if something else has filled it first.

    An empty folder that exists is kept, since it may be a mount or a shell's working directory. Its files
    then appear in order, so the one that marks it as whole should come last.
    """
    exists = folder.is_dir()
    with _partial_for(folder, folder if exists else folder.parent) as partial:
        for name, content in files.items():
            write_file(partial / name, content)
        if not exists and not folder.is_dir():
            try:
                partial.rename(folder)
                return True
            except OSError:
                if not folder.is_dir():
                    raise
        write_file(partial / _ORDER, json.dumps(list(dict.fromkeys(Path(name).parts[0] for name in files))))
        with locked(folder):
            _unstage(folder)
            if entries(folder):
                return False
            partial.rename(folder / _STAGED)
            _unstage(folder)
    return True


def finish_moves(folder: Path) -> None:
    """Complete a `write_folder` that was stopped while its files were appearing, or wait for it to end."""
    if os.path.isdir(folder / _STAGED):
        with locked(folder):
            _unstage(folder)


def _unstage(folder: Path) -> None:
    """Unless the folder has been changed since, so that each file is no longer in just one of the places."""
    staged = folder / _STAGED
    with suppress(FileNotFoundError):
        names = json.loads((staged / _ORDER).read_bytes())
        waiting = [name for name in names if (staged / name).exists()]
        if sorted([*waiting, *entries(folder)]) == sorted(names):
            for name in waiting:
                (staged / name).rename(folder / name)
    shutil.rmtree(staged, ignore_errors=True)


@contextmanager
def _partial_for(path: Path, beside: Path) -> Iterator[Path]:
    """A hidden name under which to make `path`. An error names `path` itself."""
    partial = _partial_in(beside)
    try:
        yield partial
    except OSError as error:
        if error.errno and (error.filename is None or _OURS in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        with suppress(OSError):
            partial.unlink()


def _partial_in(folder: Path) -> Path:
    return folder / f"{_OURS}partial-{secrets.token_hex(6)}"


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if isinstance(content, Path):
            with content.open("rb") as source:
                shutil.copyfileobj(source, file)
        else:
            file.write(_as_bytes(content))
        file.flush()
        os.fsync(file.fileno())
