# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [H] Qian et al., "Alibaba HPN", SIGCOMM 2024, section 2.3
#   [T] The InfiniteHBD fault trace (400 hosts, 349 days)
format: 1
extends: hardware/h100
description: A job on 2,048 GPUs whose hosts lose NICs

run:
  days: 56                  # assumption
  warmup_days: 21           # assumption: several of the slowest repairs
  replicates: 20            # assumption

fleet:
  hosts: 264                # assumption: 8 are spares

network:
  collective: ring          # assumption
  nic_gbit_s: 200           # assumption

bom:
  nodes:                                                 # what lies behind a PCIe switch goes with it
    nic_group: {count: 2, loses: {nics: 4}}              # assumption
  frus:
    nic: {node: nic_group, count: 4, part: nic, loses: {nics: 1}}  # assumption

# A fault on a unit kills it, and the host serves on without what the unit loses.
faults:
  crash:
    rate_per_1000_host_days: 4.18                        # [T]: all its faults
    detect_h: 0.05                                       # assumption
    fixed_by: {reboot: 0.7, service: 1}                  # assumption
  dead_link:
    rate_per_1000_host_days: 0.15                        # [H]: 0.057% of links a month, for 8 links a host
    unit: nic                                            # assumption
    detect_h: 0.05                                       # assumption
    fixed_by: {reseat: 0.5}                              # assumption
  link_flap:
    rate_per_1000_host_days: 10                          # assumption
    effect: nic_down                                     # assumption
    detect_h: 0.05                                       # assumption
    clears_h: {dist: exponential, mean: 2}               # assumption
    fixed_by: {reseat: 1}                                # assumption
  half_the_nics:
    rate_per_1000_host_days: 1                           # assumption
    unit: nic_group                                      # assumption
    detect_h: 0.05                                       # assumption
    fixed_by: {reboot: 0.5, service: 1}                  # assumption
  straggler:
    rate_per_1000_host_days: 1                           # assumption
    effect: straggle                                     # assumption
    slowdown: {dist: empirical, values: [1.05, 1.1, 1.2, 1.35]}  # assumption
    detect_h: {dist: exponential, mean: 1}               # assumption
    clears_h: {dist: exponential, mean: 6}               # assumption
    fixed_by: {reboot: 0.6, service: 1}                  # assumption

repair:
  remedies:                                              # tried quickest first
    reboot: {time_h: 0.3}                                # assumption
    reseat: {time_h: 0.5, technician: true}              # assumption
    swap_nic: {time_h: 1, technician: true, fru: nic}    # assumption
    service: {time_h: {dist: lognormal, mean: 3, sigma: 0.4}, technician: true}  # assumption
  shifts:
    day: {technicians: 2, start: "08:00", end: "17:00"}  # assumption

parts:
  nic: {stock: 4, lead_time_h: 72, price_usd: 1500}  # assumption

jobs:
  pretrain:
    hosts: 256                                           # assumption
    hosts_per_replica: 4                                 # assumption
    compute_s: 1.5                                       # assumption
    jitter: 0.005                                        # assumption
    gradient_gbyte: 280                                  # assumption: 70 billion parameters of 4 bytes
    overlap: 0.2                                         # assumption
    checkpoint_min: 30                                   # assumption
    checkpoint_write_s: 15                               # assumption
    restart_min: {dist: lognormal, mean: 10, sigma: 0.3}  # assumption

policy:
  degraded: keep                                         # assumption
