# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [L] "The Llama 3 Herd of Models", section 3.3, tables 4 and 5
#   [K] Kokolis et al., "Revisiting Reliability in Large-Scale ML Research Clusters", HPCA 2025
#   [A] amcompute.com, "When a GPU Dies in Production" (anecdotal)
format: 1
extends: hardware/h100
description: One job on 16,384 GPUs, with Llama 3's mix of faults

run:
  days: 54                  # [L]: the period in which it counted 419 unplanned stops
  warmup_days: 21           # assumption: several of the slowest repairs
  replicates: 20            # assumption

fleet:
  hosts: 2080               # [L]: 2,048 for the job; the 32 spares are an assumption

# A rate is [L]'s count of stops over 2,048 hosts and 54 days, on the assumption that all ran throughout.
# So the count of interruptions matches [L] by construction. All these causes stopped the job, so each
# is a crash here, silent corruption included.
faults:
  faulty_gpu:
    rate_per_1000_host_days: 1.338                       # [L]: 148 stops
    detect_h: &hang {dist: exponential, mean: 0.04}      # assumption
    fixed_by: {reboot: 0.4, swap_gpu_board: 1}           # assumption
  gpu_hbm:
    rate_per_1000_host_days: 0.651                       # [L]: 72 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reboot: 0.5, swap_gpu_board: 1}           # assumption
  software_bug:
    rate_per_1000_host_days: 0.4883                      # [L]: 54 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reboot: 1}                                # assumption
  switch_or_cable:
    rate_per_1000_host_days: 0.3165                      # [L]: 35 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reseat: 0.5, swap_network_part: 1}        # assumption
  host_maintenance:
    rate_per_1000_host_days: 0.2894                      # [L]: 32 stops
    detect_h: *hang                                      # assumption
    fixed_by: {service: 1}                               # assumption
  gpu_sram:
    rate_per_1000_host_days: 0.1718                      # [L]: 19 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reboot: 0.5, swap_gpu_board: 1}           # assumption
  gpu_system_processor:
    rate_per_1000_host_days: 0.1537                      # [L]: 17 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reboot: 0.8, swap_gpu_board: 1}           # assumption
  nic:
    rate_per_1000_host_days: 0.0633                      # [L]: 7 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reseat: 0.3, swap_network_part: 1}        # assumption
  nccl_timeout:
    rate_per_1000_host_days: 0.0633                      # [L]: 7 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reboot: 1}                                # assumption
  silent_corruption:
    rate_per_1000_host_days: 0.05425                     # [L]: 6 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_gpu_board: 1}                        # assumption
  gpu_thermal:
    rate_per_1000_host_days: 0.05425                     # [L]: 6 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reseat: 0.5, swap_gpu_board: 1}           # assumption
  ssd:
    rate_per_1000_host_days: 0.02713                     # [L]: 3 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_host_part: 1}                        # assumption
  power_supply:
    rate_per_1000_host_days: 0.02713                     # [L]: 3 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_host_part: 1}                        # assumption
  chassis:
    rate_per_1000_host_days: 0.01808                     # [L]: 2 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_host_part: 1}                        # assumption
  io_board:
    rate_per_1000_host_days: 0.01808                     # [L]: 2 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_host_part: 1}                        # assumption
  dependency:
    rate_per_1000_host_days: 0.01808                     # [L]: 2 stops
    detect_h: *hang                                      # assumption
    fixed_by: {reboot: 1}                                # assumption
  cpu:
    rate_per_1000_host_days: 0.01808                     # [L]: 2 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_host_part: 1}                        # assumption
  system_memory:
    rate_per_1000_host_days: 0.01808                     # [L]: 2 stops
    detect_h: *hang                                      # assumption
    fixed_by: {swap_host_part: 1}                        # assumption

  # Slow faults stop no job, so [L] does not count them.
  nic_down:
    rate_per_1000_host_days: 0.15                        # assumption
    effect: nic_down                                     # assumption
    detect_h: 0.05                                       # assumption
    fixed_by: {reseat: 0.5, swap_network_part: 1}        # assumption
  straggler:
    rate_per_1000_host_days: 0.2                         # assumption
    effect: straggle                                     # assumption
    slowdown: {dist: empirical, values: [1.05, 1.1, 1.2, 1.35]}  # assumption
    detect_h: {dist: exponential, mean: 1}               # assumption
    clears_h: {dist: exponential, mean: 6}               # assumption
    fixed_by: {reboot: 0.6, swap_gpu_board: 1}           # assumption

repair:
  remedies:                                              # tried quickest first
    reboot:
      time_h: 0.3                                        # assumption
    service:
      time_h: {dist: exponential, mean: 4}               # assumption
    reseat:
      time_h: {dist: lognormal, mean: 0.75, sigma: 0.4}  # assumption
      technician: true                                   # assumption
    swap_network_part:
      time_h: {dist: lognormal, mean: 1, sigma: 0.4}     # assumption
      technician: true                                   # assumption
      part: network_part                                 # assumption
    swap_host_part:
      time_h: {dist: lognormal, mean: 2, sigma: 0.4}     # assumption
      technician: true                                   # assumption
      part: host_part                                    # assumption
    swap_gpu_board:
      time_h: {dist: lognormal, mean: 3, sigma: 0.3}     # [A]: 2 to 4 hours; the spread is an assumption
      technician: true                                   # assumption
      part: gpu_board                                    # assumption
  shifts:
    weekday: {technicians: 3, days: [mon, tue, wed, thu, fri], start: "08:00", end: "17:00"}  # assumption
    weekend: {technicians: 1, days: [sat, sun], start: "08:00", end: "17:00"}                 # assumption

parts:
  gpu_board:
    price_usd: 200000                                    # assumption
    refund_share: 0.9                                    # assumption
    stock: 20                                            # assumption
    lead_time_h: {dist: gamma, mean: 168, shape: 6}      # assumption, within [A]'s 3 to 14 business days
  network_part:
    price_usd: 1500                                      # assumption
    stock: 6                                             # assumption
    lead_time_h: 72                                      # assumption
  host_part:
    price_usd: 2000                                      # assumption
    stock: 3                                             # assumption
    lead_time_h: 120                                     # assumption

jobs:
  pretrain:
    accelerators: 16384                                  # [L]
    compute_s: 5.8                                       # assumption; [L]'s throughput implies steps near 6.2 s
    jitter: 0.005                                        # assumption
    gradient_gbyte: 810                                  # assumption: 405 billion parameters of 2 bytes
    overlap: 0.65                                        # assumption
    checkpoint_min: 10                                   # assumption
    checkpoint_write_s: 10                               # assumption
    restart_min: {dist: lognormal, mean: 7, sigma: 0.3}  # assumption, within [K]'s 5 to 20 minutes, second-hand

policy:
  degraded: break_even                                   # assumption

power:
  network_w: 600000                                      # assumption
