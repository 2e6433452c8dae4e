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

PLANNED = frozenset({State.SCREENING, State.FIRMWARE})
"""An outage is no repair while it has seen only these."""

_ANY = frozenset(State) - {State.NO_POWER}
WAITING = frozenset({State.AWAITING_TECHNICIAN, State.AWAITING_PART, State.AWAITING_SWAP})

LEGAL_MOVES: dict[State, frozenset[State]] = {
    **dict.fromkeys(_ANY - WAITING, _ANY),
    **dict.fromkeys(SERVING, _ANY - {State.BURN_IN}),
    State.RETIRED: frozenset({State.HEALTHY, State.DEGRADED_NIC, State.LOGGED, *PLANNED}),
    # A wait ends in what it waited for, unless a replayed outage covers it.
    State.AWAITING_TECHNICIAN: frozenset({State.HANDS_ON, State.LOGGED}),
    State.AWAITING_PART: frozenset(
        {State.BLOCKED, State.AWAITING_SWAP, State.SWAPPING, State.RETIRED, State.LOGGED}
    ),
    State.AWAITING_SWAP: frozenset({State.SWAPPING, State.LOGGED}),
    State.BLOCKED: (WAITING - {State.AWAITING_PART})
    | {State.AUTOMATED, State.HANDS_ON, State.SWAPPING, State.LOGGED},
}
