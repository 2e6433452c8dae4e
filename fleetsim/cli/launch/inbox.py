"""Where a sweep leaves its points for the workers, and they leave word of what they began.

A job thus carries only its number, and a worker that does not share the sweep's folder finds nothing to run.
"""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fleetsim.results import atomic

if TYPE_CHECKING:
    from fleetsim.studies.inputs import Prepared

_NOTE = ".note"


@dataclass(frozen=True)
class Inbox:
    """Points are named by their fingerprints."""

    path: Path

    def put(self, prepared: "Prepared") -> None:
        from joblib import wrap_non_picklable_objects  # A user's policy may be a closure.

        content = pickle.dumps(wrap_non_picklable_objects(prepared, keep_wrapper=False))
        atomic.write_file(self.path / prepared.fingerprint, content)

    def get(self, name: str) -> "Prepared":
        prepared: Prepared = pickle.loads((self.path / name).read_bytes())
        return prepared

    def deal(self, names: Sequence[str]) -> None:
        """The points of the next launch, in the order in which they are dealt to its jobs."""
        atomic.write_file(self.path / "deck", "\n".join(names))

    def share(self, number: int, jobs: int) -> list[str]:
        return (self.path / "deck").read_text("utf-8").split()[number::jobs]

    def note(self, name: str, cause: str = "") -> None:
        """Say that a point has begun; or with a cause, why it did not end."""
        (self.path / f"{name}{_NOTE}").write_text(cause, "utf-8")

    def has_note(self, name: str) -> bool:
        return (self.path / f"{name}{_NOTE}").is_file()

    def take_notes(self) -> dict[str, str]:
        notes = {}
        for path in list(self.path.glob(f"*{_NOTE}")):
            notes[path.stem] = path.read_text("utf-8")
            path.unlink()
        return notes

    def refuse(self, reason: str) -> None:
        """Say why a worker begins none of its points."""
        (self.path / "refusal").write_text(reason, "utf-8")

    def take_refusal(self) -> str | None:
        with suppress(FileNotFoundError):
            reason = (self.path / "refusal").read_text("utf-8")
            (self.path / "refusal").unlink()
            return reason
        return None
