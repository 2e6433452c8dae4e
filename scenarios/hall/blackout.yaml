# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
format: 1
extends: hall/quiet
description: The quiet hall, with the grid down for 4 hours

incidents:
  blackout: {at_h: 100, for_h: 4, takes: grid}  # assumption
