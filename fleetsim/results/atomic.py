"""Writing so that a kill at any moment leaves nothing half-made under its final name."""

import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from fleetsim.errors import InputError

Content = str | bytes | Path
"""Text, bytes, or a file to copy."""

_PARTIAL = ".fleetsim-partial-"


def entries(folder: Path) -> list[str]:
    """What the folder holds, leaving out abandoned writes and the litter of file browsers."""
    names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    return [
        name for name in names if not name.startswith(_PARTIAL) and name not in (".DS_Store", "Thumbs.db")
    ]


def check_writable(folder: Path, key: str = "out") -> None:
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    except OSError as error:
        raise InputError(f"{key}: {folder} cannot be used: {error.strerror}.") from None
    if not nearest.is_dir():
        raise InputError(f"{key}: {nearest} is a file, not a folder.")
    try:  # Only trying tells: permission bits say nothing of read-only mounts.
        probe = _partial_in(nearest)
        probe.mkdir()
        probe.rmdir()
    except OSError as error:
        raise InputError(f"{key}: nothing can be written in {nearest}: {error.strerror}.") from None


def write_file(path: Path, content: Content) -> None:
    partial = _partial_in(path.parent)
    try:
        _write(partial, content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def holds(path: Path, content: str | bytes) -> bool:
    """Whether the file is just what writing `content` would make it."""
    return os.path.isfile(path) and path.read_bytes() == _as_bytes(content)


def write_new_files(files: Mapping[Path, str], key: str) -> None:
    """For files that the user named with `key`. If one holds anything else, none is written."""
    for path, content in files.items():
        check_writable(path.parent, key)
        if os.path.lexists(path) and not holds(path, content):
            raise InputError(f"{key}: {path} already exists. Choose another name, or remove it.")
    for path, content in files.items():
        if not os.path.lexists(path):
            write_file(path, content)


def write_new_file(path: Path, content: str, key: str) -> None:
    write_new_files({path: content}, key)


def write_folder(folder: Path, files: Mapping[str, Content]) -> None:
    """Make the folder, which must be absent or empty, appear whole.

    A folder that exists is kept, since it may be a mount or a shell's working directory. Its files
    then appear in order, so the one that marks it as whole should come last.
    """
    exists = folder.is_dir()
    partial = _partial_in(folder if exists else folder.parent)
    try:
        for name, content in files.items():
            _write(partial / name, content)
        if not exists:
            partial.rename(folder)
        elif entries(folder):
            raise FileExistsError(f"{folder} was filled by something else meanwhile")
        else:
            for name in dict.fromkeys(Path(name).parts[0] for name in files):
                (partial / name).rename(folder / name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _partial_in(folder: Path) -> Path:
    return folder / f"{_PARTIAL}{secrets.token_hex(6)}"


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


def restore(folder: Path, files: Mapping[str, Content]) -> None:
    """Write those of the files that have gone, and touch no other."""
    for name, content in files.items():
        if not (folder / name).exists():
            write_file(folder / name, content)
