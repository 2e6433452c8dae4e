# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
format: 1
extends: heat_wave
description: Two weeks of heat_wave's hall with no incident

run:
  days: 14       # assumption

incidents: null  # assumption
