# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [K] Kokolis et al., "Revisiting Reliability in Large-Scale ML Research Clusters", HPCA 2025
#   [L] "The Llama 3 Herd of Models", section 3.3, table 5
format: 1
extends: hardware/h100
description: An air-cooled hall of 8,192 GPUs through a week of extreme heat

run:
  days: 28                                        # assumption
  warmup_days: 14                                 # assumption: several of the slowest repairs
  replicates: 20                                  # assumption

fleet:
  hosts: 1024                                     # assumption
  hosts_per_rack: 4                               # assumption

# With every host computing, the hall would draw 8.4 MW before cooling.
power:
  network_w: 300000                               # assumption
  cap_kw: 11500                                   # assumption: at the meter
  racks_per_domain: 32                            # assumption
  domain_cap_kw: 1100                             # assumption
  recovery: {racks_per_min: 4, boot_min: 10, fail_chance: 0.01, fault: crash}  # assumption

cooling:
  kind: air                                       # assumption
  racks_per_domain: 64                            # assumption
  domain_cap_kw: 2200                             # assumption: 9% more than its hosts can draw

ambient:
  mean_c: 24                                      # assumption
  daily_range_c: 12                               # assumption

incidents:
  heat_wave: {at_h: 216, for_h: 168, ambient_rise_c: 13}  # assumption: 43 degrees each afternoon
  chiller_trip: {at_h: 300, for_h: 9, takes: cooling_domain, domains: [1], leaves: 0.7}  # assumption
  curtailment: {at_h: 327, for_h: 4, takes: power, leaves: 0.7}  # assumption: the utility's request

faults:
  crash:
    rate_per_1000_host_days: 3.74                 # [L]: 419 stops over 2,048 hosts and 54 days, less the next
    doubling_c: 10                                # assumption
    detect_h: {dist: exponential, mean: 0.05}     # assumption
    fixed_by: {reboot: 0.6, swap_board: 1}        # assumption
  overheated_gpu:
    rate_per_1000_host_days: 0.05425              # [L]: 6 stops
    doubling_c: 2                                 # assumption
    detect_h: {dist: exponential, mean: 0.05}     # assumption
    fixed_by: {reseat: 0.5, swap_board: 1}        # assumption

repair:
  remedies:
    reboot: {time_h: 0.3}                         # assumption
    reseat: {time_h: 0.75, technician: true}      # assumption
    swap_board: {time_h: {dist: lognormal, mean: 3, sigma: 0.3}, technician: true, part: gpu_board}  # assumption
  shifts:
    day: {technicians: 2, start: "08:00", end: "17:00"}  # assumption

parts:
  gpu_board: {stock: 16, lead_time_h: 96, price_usd: 200000, refund_share: 0.9}  # assumption

storage:
  gbyte_s: 200                                    # assumption

jobs:
  train:
    hosts: 250                                    # assumption
    count: 4                                      # assumption
    compute_s: 4                                  # assumption
    jitter: 0.005                                 # assumption
    gradient_gbyte: 140                           # assumption
    checkpoint_min: 30                            # assumption
    checkpoint_write_s: 5                         # assumption
    checkpoint_gbyte: 2000                        # assumption
    restart_min: 7                                # assumption, within [K]'s 5 to 20 minutes, second-hand
