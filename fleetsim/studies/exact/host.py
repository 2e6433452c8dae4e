"""The state of one host in the chain: all that its future depends on."""

from typing import Literal, NamedTuple

from fleetsim.models.phases import Phase


class Fault(NamedTuple):
    mode: str
    known: bool = False
    last: bool = False
    """It took the last NIC, or the last accelerator."""
    worn_out: str | None = None
    """The fault whose life it ended, or that it worsened from. That life starts again once it is gone."""
    tries: int = 0
    """How many steps of its playbook operators have begun, up to the last."""
    detect: Phase | None = None
    clear: Phase | None = None
    worsen: Phase | None = None


Need = Literal["part", "technician"]


class Host(NamedTuple):
    lemon: bool = False
    faults: tuple[Fault, ...] = ()
    """Oldest first, among those whose age can matter."""
    relapses: tuple[tuple[str, Phase], ...] = ()
    """Pending, by fault."""
    remedy: str | None = None
    needs: tuple[Need, ...] = ()
    """What the remedy still waits for, in order."""
    work: Phase | None = None

    @property
    def troubles(self) -> int:
        return max(len(self.faults), self.remedy is not None) + len(self.relapses)
