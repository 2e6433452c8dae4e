# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [P] Jouppi et al., "TPU v4: An Optically Reconfigurable Supercomputer...", ISCA 2023
#   [R] Zu et al., "Resiliency at Scale", NSDI 2024
#   [M] Jiang et al., "MegaScale", NSDI 2024
#   [A] amcompute.com, "When a GPU Dies in Production" (anecdotal, and about GPUs)
format: 1
extends: hardware/tpu_v4
description: A TPU v4 pod of 64 cubes, running slices of five sizes

run:
  days: 91                  # assumption: a quarter
  warmup_days: 28           # assumption: several of the slowest repairs
  replicates: 20            # assumption

fleet:
  hosts: 1024               # [P] section 2, second-hand: 4,096 chips

faults:
  # [R] section 5.2 (second-hand): 0.08% of machines fail each day, which is 0.8 in this unit.
  # Its split between the next two faults is an assumption.
  host_crash:
    rate_per_1000_host_days: 0.5                     # assumption: a share of [R]'s 0.8
    detect_h: {dist: exponential, mean: 0.1}         # assumption; [M] reports under 10 minutes, second-hand
    fixed_by: {reboot: 0.7, reseat: 0.5, swap_tray: 1}  # assumption
  chip_failure:
    rate_per_1000_host_days: 0.3                     # assumption: the rest of [R]'s 0.8
    detect_h: {dist: exponential, mean: 0.1}         # assumption
    symptom: host_crash                              # assumption: it looks like any other crash
    fixed_by: {swap_tray: 0.95}                      # assumption
  link_down:
    rate_per_1000_host_days: 0.6                     # [R] section 5.2, second-hand: 0.005% of cables a day;
    effect: nic_down                                 #   assumption: each of a host's 12 links is a cable
    detect_h: 0.05                                   # assumption
    fixed_by: {reseat: 0.5, swap_cable: 1}           # assumption
  straggler:
    rate_per_1000_host_days: 0.3                     # assumption
    effect: straggle                                 # assumption
    slowdown: {dist: empirical, values: [1.05, 1.1, 1.1, 1.2, 1.35, 2]}  # assumption
    detect_h: {dist: exponential, mean: 2}           # assumption
    clears_h: {dist: exponential, mean: 12}          # assumption
    fixed_by: {reboot: 0.6, swap_tray: 1}            # assumption

repair:
  remedies:                                          # tried quickest first
    reboot:
      time_h: 0.25                                   # assumption
    reseat:
      time_h: {dist: lognormal, mean: 0.75, sigma: 0.4}  # assumption
      technician: true                               # assumption
    swap_cable:
      time_h: {dist: lognormal, mean: 1, sigma: 0.4}     # assumption
      technician: true                               # assumption
      part: cable                                    # assumption
    swap_tray:
      time_h: {dist: lognormal, mean: 3, sigma: 0.3}     # [A]: 2 to 4 hours; the spread is an assumption
      technician: true                               # assumption
      part: tray                                     # assumption
  shifts:
    weekday: {technicians: 2, days: [mon, tue, wed, thu, fri], start: "08:00", end: "17:00"}  # assumption
    weekend: {technicians: 1, days: [sat, sun], start: "10:00", end: "14:00"}                 # assumption

parts:
  tray:
    price_usd: 24000                                 # assumption
    refund_share: 0.9                                # assumption
    stock: 4                                         # assumption
    lead_time_h: {dist: gamma, mean: 168, shape: 6}  # assumption, within [A]'s 3 to 14 business days
  cable:
    price_usd: 300                                   # assumption
    stock: 4                                         # assumption
    lead_time_h: 72                                  # assumption

# The jobs fill 60 cubes, which leaves 4 spare, or 3 while a crash has parted the two half-cube jobs.
# All their values are assumptions.
# The first job spends a tenth of a step in AllReduce, within the 7% to 12.5% that [P] section 7.3 implies.
jobs:
  pretrain:
    shape: [8, 16, 16]                               # assumption: 32 cubes
    compute_s: 1.8                                   # assumption
    jitter: 0.01                                     # assumption
    gradient_gbyte: 28                               # assumption
    checkpoint_min: 30                               # assumption
    checkpoint_write_s: 15                           # assumption
    restart_min: {dist: lognormal, mean: 12, sigma: 0.3}  # assumption; [M] reports under 15, second-hand
  multimodal:
    shape: [8, 8, 16]                                # assumption: 16 cubes
    compute_s: 1.2                                   # assumption
    jitter: 0.01                                     # assumption
    gradient_gbyte: 16                               # assumption
    checkpoint_min: 30                               # assumption
    checkpoint_write_s: 10                           # assumption
    restart_min: 10                                  # assumption
  finetune:
    shape: [4, 8, 8]                                 # assumption: 4 cubes
    count: 2                                         # assumption
    compute_s: 0.8                                   # assumption
    jitter: 0.015                                    # assumption
    gradient_gbyte: 8                                # assumption
    checkpoint_min: 60                               # assumption
    checkpoint_write_s: 10                           # assumption
    restart_min: 6                                   # assumption
  ablation:
    shape: [4, 4, 4]                                 # assumption: one cube
    count: 3                                         # assumption
    compute_s: 0.5                                   # assumption
    jitter: 0.02                                     # assumption
    gradient_gbyte: 4                                # assumption
    checkpoint_min: 120                              # assumption
    checkpoint_write_s: 5                            # assumption
    restart_min: 4                                   # assumption
  prototype:
    shape: [2, 4, 4]                                 # assumption: half a cube, so no wraparound
    count: 2                                         # assumption
    compute_s: 0.4                                   # assumption
    jitter: 0.02                                     # assumption
    gradient_gbyte: 2                                # assumption
    checkpoint_min: 120                              # assumption
    checkpoint_write_s: 5                            # assumption
    restart_min: 3                                   # assumption

policy:
  degraded: break_even                               # assumption

power:
  network_w: 30000                                   # assumption, within [P]'s "under 3%" of the pod's power
