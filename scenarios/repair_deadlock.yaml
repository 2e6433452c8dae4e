# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
# What these remedies need of their neighbors is an assumption, and no account of how a real pod is serviced.
#   [P] Jouppi et al., "TPU v4: An Optically Reconfigurable Supercomputer...", ISCA 2023
#   [R] Zu et al., "Resiliency at Scale", NSDI 2024
#   [A] amcompute.com, "When a GPU Dies in Production" (anecdotal, and about GPUs)
format: 1
extends: hardware/tpu_v4
description: Two neighboring trays fail, and each repair waits to test its links against the other

run:
  days: 42                  # assumption
  warmup_days: 14           # assumption: several of the slowest repairs
  replicates: 20            # assumption

fleet:
  hosts: 256                # assumption: a quarter of [P]'s pod, or 16 cubes
  hosts_per_rack: 16        # assumption: a cube is a rack

network:
  optical_switches: 48      # [P] section 2, second-hand; assumption: this smaller pod has as many

faults:
  # [R] section 5.2 (second-hand): 0.08% of machines fail each day, which is 0.8 in this unit.
  tray_failure:
    rate_per_1000_host_days: 0.6                     # assumption: a share of [R]'s 0.8
    detect_h: 0.1                                    # assumption
    fixed_by: {reboot: 0.4, swap_tray: 1}            # assumption
  coolant_leak:
    rate_per_1000_host_days: 0.2                     # assumption: the rest of [R]'s 0.8
    detect_h: 0.1                                    # assumption
    fixed_by: {reseal: 1}                            # assumption
  power_surge:                                       # only the incident brings it
    detect_h: 0.1                                    # assumption
    symptom: tray_failure                            # assumption: it looks like any other dead tray
    fixed_by: {swap_tray: 1}                         # assumption

fabric_faults:
  cable_failure:
    unit: cable                                      # [R]
    rate_per_1000_unit_days: 0.05                    # [R] section 5.2, second-hand: 0.005% of cables a day
    remedy: swap_cable                               # assumption
  switch_failure:
    unit: switch                                     # [R]
    rate_per_1000_unit_days: 0.4                     # [R] section 5.2, second-hand: 0.04% of switches a day
    remedy: mend_switch                              # assumption

incidents:
  surge:
    at_h: 30                                         # assumption: the first Tuesday
    fault: power_surge                               # assumption
    hosts: [4, 5, 40, 41]                            # assumption: neighbors, in each of two cubes

repair:
  max_hosts_out: 8                                   # assumption
  remedies:
    reboot:
      time_h: 0.25                                   # assumption
    swap_tray:
      time_h: {dist: lognormal, mean: 3, sigma: 0.3}     # [A]: 2 to 4 hours; the spread is an assumption
      technician: true                               # assumption
      part: tray                                     # assumption
      cuts_links: true                               # assumption
      neighbors: healthy                             # assumption: the new tray's links are tested
    reseal:
      time_h: {dist: lognormal, mean: 2, sigma: 0.3}     # assumption
      technician: true                               # assumption
      neighbors: drained                             # assumption: they share its coolant
    swap_cable:
      time_h: {dist: lognormal, mean: 1, sigma: 0.4}     # assumption
      technician: true                               # assumption
    mend_switch:
      time_h: {dist: lognormal, mean: 6, sigma: 0.4}     # assumption
      technician: true                               # assumption
  shifts:
    daytime: {technicians: 2, start: "08:00", end: "20:00"}  # assumption

parts:
  tray:
    price_usd: 24000                                 # assumption
    refund_share: 0.9                                # assumption
    stock: 8                                         # assumption
    lead_time_h: 96                                  # assumption, within [A]'s 3 to 14 business days

# The jobs fill 15 of the 16 cubes, so the loss of two for good leaves one job without a slice.
jobs:
  pretrain:
    shape: [8, 8, 12]                                # assumption: 12 cubes
    steps: 1500000                                   # assumption: about 35 days
    compute_s: 1.8                                   # assumption
    gradient_gbyte: 28                               # assumption
    checkpoint_min: 30                               # assumption
    checkpoint_write_s: 15                           # assumption
    restart_min: 12                                  # assumption
  finetune:
    shape: [4, 4, 12]                                # assumption: 3 cubes
    compute_s: 0.8                                   # assumption
    gradient_gbyte: 8                                # assumption
    checkpoint_min: 60                               # assumption
    checkpoint_write_s: 10                           # assumption
    restart_min: 6                                   # assumption

policy:
  repair: naive                                      # assumption: try retry and joint
