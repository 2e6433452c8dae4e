"""One color for each heading and host state, the same in every chart."""

MAIN = "#2b6ca3"
BAND = "rgba(43, 108, 163, 0.18)"

HEADINGS = {
    "useful": "#2e8b6b",
    "slow_network": "#56b4e9",
    "stragglers": "#2b6ca3",
    "checkpointing": "#8e6bbf",
    "lost_work": "#d1492e",
    "detection": "#e69f00",
    "restart": "#cc79a7",
    "waiting": "#7a5c3e",
    "idle": "#b8bfc7",
    "stranded": "#7d8792",
    "unavailable": "#39414a",
}

STATES = {
    "serving.healthy": "#2e8b6b",
    "serving.degraded_nic": "#56b4e9",
    "serving.straggling": "#2b6ca3",
    "down.undetected": "#d1492e",
    "down.logged": "#8f2d1b",
    "repair.automated": "#e6c700",
    "repair.awaiting_technician": "#e69f00",
    "repair.hands_on": "#9c6a00",
    "fru_swap.awaiting_part": "#cc79a7",
    "fru_swap.awaiting_technician": "#8e6bbf",
    "fru_swap.swapping": "#4f3587",
}
OTHER = "#7d8792"
