"""The host's state tree, and the one table of legal moves in it."""

from enum import StrEnum


class State(StrEnum):
    HEALTHY = "serving.healthy"
    DEGRADED_NIC = "serving.degraded_nic"
    STRAGGLING = "serving.straggling"
    CORRUPTING = "serving.corrupting"
    PARTIAL = "serving.partial"
    UNDETECTED = "down.undetected"
    NO_POWER = "down.no_power"
    UNREACHABLE = "down.unreachable"
    LOGGED = "down.logged"
    SCREENING = "diagnosis.screening"
    TESTING = "diagnosis.testing"
    BLOCKED = "repair.blocked"
    AUTOMATED = "repair.automated"
    AWAITING_TECHNICIAN = "repair.awaiting_technician"
    HANDS_ON = "repair.hands_on"
    BURN_IN = "repair.burn_in"
    AWAITING_PART = "fru_swap.awaiting_part"
    AWAITING_SWAP = "fru_swap.awaiting_technician"
    SWAPPING = "fru_swap.swapping"
    FIRMWARE = "maintenance.firmware"
    RETIRED = "retired"


SERVING = frozenset(state for state in State if state.startswith("serving."))

_COVERS = frozenset({State.NO_POWER, State.UNREACHABLE, State.LOGGED})
"""Each can come over any other state."""
NO_REPAIR = frozenset({State.SCREENING, State.FIRMWARE, State.NO_POWER, State.UNREACHABLE})
"""An outage is no repair while it has seen only these."""

_ANY = frozenset(State)
WAITING = frozenset({State.AWAITING_TECHNICIAN, State.AWAITING_PART, State.AWAITING_SWAP})

LEGAL_MOVES: dict[State, frozenset[State]] = {
    **dict.fromkeys(_ANY - WAITING, _ANY),
    **dict.fromkeys(SERVING, _ANY - {State.BURN_IN}),
    State.RETIRED: _COVERS | NO_REPAIR | {State.HEALTHY, State.DEGRADED_NIC},
    # A wait ends in what it waited for.
    State.AWAITING_TECHNICIAN: _COVERS | {State.HANDS_ON},
    State.AWAITING_PART: _COVERS | {State.BLOCKED, State.AWAITING_SWAP, State.SWAPPING, State.RETIRED},
    State.AWAITING_SWAP: _COVERS | {State.SWAPPING},
    State.BLOCKED: _COVERS
    | (WAITING - {State.AWAITING_PART})
    | {State.AUTOMATED, State.HANDS_ON, State.SWAPPING},
}
