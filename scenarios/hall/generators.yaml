# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
format: 1
extends: hall/blackout
description: That blackout, with five generators that are all needed

grid: {battery_min: 5, generators: 5, generators_needed: 5, start_chance: 0.95, start_min: 1}  # assumption
