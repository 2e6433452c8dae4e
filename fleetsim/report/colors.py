"""The charts' colors. A host state has the same one in all."""

MAIN = "#2b6ca3"
SECOND = "#b8bfc7"
BAND = "rgba(43, 108, 163, 0.18)"
GOOD = "#2e8b6b"
LIMIT = "#d1492e"
HEAT = "#e69f00"
SERIES = (MAIN, "#e69f00", "#2e8b6b", "#d1492e", "#8e6bbf", "#56b4e9", "#9c6a00", "#cc79a7")
SCALE = ("#dbe9f6", "#7fa9cf", MAIN, "#12344f")
"""From least to most. The first is not white, which is a blank."""
JOBS = ("#7fa9cf", "#6fb89b", "#a995cf", "#3f6f9c", "#a9cf8f", "#4f8f8f")

STATES = {
    "serving.healthy": "#2e8b6b",
    "serving.degraded_nic": "#56b4e9",
    "serving.straggling": "#2b6ca3",
    "serving.corrupting": "#1b1f24",
    "serving.partial": "#8fc98a",
    "down.undetected": "#d1492e",
    "down.no_power": "#454e58",
    "down.unreachable": "#c2b59b",
    "down.logged": "#8f2d1b",
    "diagnosis.screening": "#7fd6d0",
    "diagnosis.testing": "#159a9c",
    "repair.blocked": "#b0124a",
    "repair.automated": "#e6c700",
    "repair.awaiting_technician": "#e69f00",
    "repair.hands_on": "#9c6a00",
    "repair.burn_in": "#f2a38a",
    "fru_swap.awaiting_part": "#cc79a7",
    "fru_swap.awaiting_technician": "#8e6bbf",
    "fru_swap.swapping": "#4f3587",
    "maintenance.firmware": "#6b7a2a",
}
OTHER = "#7d8792"
