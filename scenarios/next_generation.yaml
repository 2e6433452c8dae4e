# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [L] "The Llama 3 Herd of Models", section 3.3, table 5
format: 1
extends: hardware/gb200
description: 103,680 GPUs in liquid-cooled racks of 72, under a power cap

run:
  days: 30                                        # assumption
  warmup_days: 10                                 # assumption: several of the slowest repairs
  replicates: 10                                  # assumption

fleet:
  hosts: 25920                                    # assumption: 1,440 racks

network:
  racks_per_switch: 1                             # assumption: a rack's own NVLink switches

# With every host computing, the site would draw 178 MW before cooling.
power:
  network_w: 5000000                              # assumption
  cap_kw: 185000                                  # assumption: at the meter, and less than the jobs could draw
  racks_per_domain: 16                            # assumption
  domain_cap_kw: 2000                             # assumption
  recovery: {racks_per_min: 20, boot_min: 15, fail_chance: 0.005, fault: tray_failure}  # assumption

cooling:
  racks_per_domain: 8                             # assumption: one coolant distribution unit
  domain_cap_kw: 1100                             # assumption

ambient: {mean_c: 18, daily_range_c: 12, seasonal_range_c: 22, hottest_day: 15}  # assumption

grid:
  battery_min: 5                                  # assumption
  generators: 66                                  # assumption
  generators_needed: 62                           # assumption
  start_chance: 0.98                              # assumption
  transfer_chance: 0.95                           # assumption
  start_min: 1                                    # assumption
  fuel_h: 48                                      # assumption

storage:
  gbyte_s: 4000                                   # assumption

incidents:
  rack_switch: {per_year: 0.05, takes: switch, for_h: {dist: lognormal, mean: 6, sigma: 0.6}}  # assumption
  coolant_pump: {per_year: 0.1, takes: cooling_domain, leaves: 0.6, for_h: {dist: lognormal, mean: 4, sigma: 0.6}}  # assumption
  breaker: {per_year: 0.04, takes: power_domain, for_h: {dist: lognormal, mean: 3, sigma: 0.8}}  # assumption
  storage_outage: {per_year: 4, takes: storage, for_h: {dist: exponential, mean: 0.5}}  # assumption
  grid_failure: {per_year: 1, takes: grid, for_h: {dist: lognormal, mean: 4, sigma: 1.4}}  # assumption

# [L]'s 3.79 stops in 1,000 days of an eight-GPU host, halved for four GPUs. That this generation fails
# as often a GPU, and the split, are assumptions.
faults:
  software:
    rate_per_1000_host_days: 0.7                  # assumption
    detect_h: {dist: exponential, mean: 0.02}     # assumption
    fixed_by: {reboot: 1}                         # assumption
  tray_failure:
    rate_per_1000_host_days: 1.2                  # assumption
    detect_h: {dist: exponential, mean: 0.02}     # assumption
    fixed_by: {reboot: 0.5, swap_tray: 1}         # assumption
  straggler:
    rate_per_1000_host_days: 0.1                  # assumption
    effect: straggle                              # assumption
    slowdown: {dist: empirical, values: [1.05, 1.1, 1.2, 1.35]}  # assumption
    detect_h: {dist: exponential, mean: 1}        # assumption
    clears_h: {dist: exponential, mean: 6}        # assumption
    fixed_by: {reboot: 0.6, swap_tray: 1}         # assumption

repair:
  remedies:
    reboot: {time_h: 0.3}                         # assumption
    swap_tray: {time_h: {dist: lognormal, mean: 2, sigma: 0.3}, technician: true, part: tray}  # assumption
  shifts:
    day: {technicians: 4, start: "06:00", end: "18:00"}  # assumption
    night: {technicians: 2, start: "18:00", end: "06:00", wage_factor: 1.3}  # assumption

parts:
  tray: {stock: 90, lead_time_h: 96, price_usd: 160000, refund_share: 0.9}  # assumption

# They leave 20 racks spare.
jobs:
  pretrain:
    hosts: 18000                                  # assumption
    hosts_per_replica: 18                         # assumption: a rack holds one copy of the model
    compute_s: 8                                  # assumption
    jitter: 0.005                                 # assumption
    gradient_gbyte: 4000                          # assumption
    overlap: 0.1                                  # assumption
    checkpoint_min: auto                          # assumption
    checkpoint_write_s: 2                         # assumption
    checkpoint_gbyte: 28000                       # assumption
    restart_min: 3                                # assumption
  posttrain:
    hosts: 1080                                   # assumption
    count: 7                                      # assumption
    hosts_per_replica: 18                         # assumption
    compute_s: 4                                  # assumption
    jitter: 0.005                                 # assumption
    gradient_gbyte: 1000                          # assumption
    checkpoint_min: 20                            # assumption
    checkpoint_write_s: 2                         # assumption
    checkpoint_gbyte: 7000                        # assumption
    restart_min: 3                                # assumption

policy:
  degraded: break_even                            # assumption
