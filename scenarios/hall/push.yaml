# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
format: 1
extends: hall/quiet
description: The quiet hall, with new firmware for every host

repair:
  remedies:
    flash: {time_h: 0.75}                             # assumption

campaigns:
  push: {at_h: 100, remedy: flash, hosts_at_once: 16}  # assumption
