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

_IN_SERVICE = frozenset({State.HEALTHY, State.DEGRADED_NIC, State.STRAGGLING})
_DOWN = frozenset({State.UNDETECTED, State.LOGGED})
_REMEDY_STARTS = frozenset(
    {
        State.AUTOMATED,
        State.AWAITING_TECHNICIAN,
        State.HANDS_ON,
        State.AWAITING_PART,
        State.AWAITING_SWAP,
        State.SWAPPING,
    }
)
_ANY = _IN_SERVICE | _DOWN | _REMEDY_STARTS

LEGAL_MOVES: dict[State, frozenset[State]] = {
    State.HEALTHY: _IN_SERVICE | _DOWN,
    State.DEGRADED_NIC: _ANY,
    State.STRAGGLING: _ANY,
    State.UNDETECTED: _ANY,
    State.LOGGED: _ANY,
    State.AUTOMATED: _ANY,
    State.HANDS_ON: _ANY,
    State.SWAPPING: _ANY,
    # A wait ends in what it waited for, unless a replayed outage covers it.
    State.AWAITING_TECHNICIAN: frozenset({State.HANDS_ON, State.LOGGED}),
    State.AWAITING_PART: frozenset({State.AWAITING_SWAP, State.SWAPPING, State.LOGGED}),
    State.AWAITING_SWAP: frozenset({State.SWAPPING, State.LOGGED}),
}
