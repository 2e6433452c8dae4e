# A pod that loses nothing but hosts, to show what wiring and slice size alone cost.
# Every value names its source or is an assumption.
#   [P] Jouppi et al., "TPU v4: An Optically Reconfigurable Supercomputer...", ISCA 2023
#   [R] Zu et al., "Resiliency at Scale", NSDI 2024
format: 1
extends: hardware/tpu_v4
description: A TPU v4 pod filled with equal slices that restart at no cost

run:
  days: 273                 # assumption: three quarters
  warmup_days: 91           # assumption: static slices start neatly packed, and take some 60 faults to scatter
  replicates: 10            # assumption

fleet:
  hosts: 1024               # [P] section 2, second-hand: 4,096 chips

network:
  latency_us: 0             # assumption: with no gradient either, every slice has the same step

# Host availability is 1 / (1 + r m), for a fault rate r and a mean repair time m. At this rate a host
# serves 30,000 hours between faults, so m = 30,000 (1 / availability - 1) hours:
#   303.03 gives 99.0%, 150.75 gives 99.5% and 30.03 gives 99.9%.
faults:
  host_down:
    rate_per_1000_host_days: 0.8  # [R] section 5.2, second-hand: 0.08% of machines fail each day
    fixed_by: {repair: 1}         # assumption

repair:
  remedies:
    repair:
      time_h: 150.75        # assumption: set for 99.5%, a level in [P] figure 4, second-hand; all waits included

# Restarts take no time and lose no work, as by default.
jobs:
  slice:
    accelerators: 1024      # assumption: 16 cubes
    count: 4                # assumption: as many as fit
