# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [L] "The Llama 3 Herd of Models", section 3.3, table 5
#   [R] Zu et al., "Resiliency at Scale", NSDI 2024
format: 1
description: Three sites of three generations, which pool their jobs through a regional blackout

run:
  days: 56                                            # assumption
  warmup_days: 14                                     # assumption: several of the slowest repairs
  replicates: 20                                      # assumption

clusters:
  oregon:
    extends: hardware/h100
    region: west                                      # assumption
    speed: 1                                          # assumption: global jobs' times are for this generation
    fleet: {hosts: 512, hosts_per_rack: 4}            # assumption
    power:
      network_w: 150000                               # assumption
      racks_per_domain: 16                            # assumption
      recovery: &recovery {racks_per_min: 4, boot_min: 15, fail_chance: 0.01, fault: crash}  # assumption
    cooling: {kind: air}                              # assumption
    ambient: {mean_c: 17, daily_range_c: 14}          # assumption
    grid: &grid {battery_min: 5, generators: 3, generators_needed: 2, start_chance: 0.95, transfer_chance: 0.9, fuel_h: 24}  # assumption
    storage: &storage {gbyte_s: 100}                  # assumption
    scheduler: &scheduler {preempt_after_h: 1}        # assumption
    faults:
      crash: &crash
        rate_per_1000_host_days: 3.79                 # [L]: 419 stops, over 2,048 hosts and 54 days
        detect_h: {dist: exponential, mean: 0.05}     # assumption
        fixed_by: {reboot: 0.6, swap_board: 1}        # assumption
      dead_optics: &dead_optics {rate_per_1000_host_days: 0.5, effect: nic_down, fixed_by: {swap_optics: 1}}  # assumption
    repair: &repair
      remedies:
        reboot: {time_h: 0.3}                         # assumption
        swap_board: {time_h: {dist: lognormal, mean: 3, sigma: 0.3}, technician: true, part: board}  # assumption
        swap_optics: {time_h: 1, technician: true, part: optics}  # assumption
      shifts:
        day: {technicians: 1, start: "08:00", end: "17:00"}  # assumption
    parts:
      board: {stock: 8, lead_time_h: 120, price_usd: 200000, refund_share: 0.9}  # assumption
      optics: &optics {stock: 1, price_usd: 1000}     # assumption
    costs: {energy_usd_per_mwh: 60}                   # assumption
  nevada:
    extends: hardware/gb200
    region: west                                      # assumption
    speed: 2.2                                        # assumption
    fleet: {hosts: 540}                               # assumption
    power: {network_w: 100000, racks_per_domain: 6, recovery: *recovery}  # assumption
    ambient: {mean_c: 26, daily_range_c: 16}          # assumption
    grid: *grid                                       # assumption
    storage: *storage                                 # assumption
    scheduler: *scheduler                             # assumption
    faults:
      crash: {<<: *crash, rate_per_1000_host_days: 1.9}  # assumption: as often a GPU as [L]'s
      dead_optics: *dead_optics                       # assumption
    repair: *repair                                   # assumption
    parts:
      board: {stock: 5, lead_time_h: 120, price_usd: 160000, refund_share: 0.9}  # assumption
      optics: *optics                                 # assumption
  oklahoma:
    extends: hardware/tpu_v4
    region: central                                   # assumption
    speed: 0.35                                       # assumption
    fleet: {hosts: 1024, hosts_per_rack: 16}          # assumption
    power: {network_w: 30000, racks_per_domain: 8, recovery: *recovery}  # assumption
    cooling: {kind: liquid}                           # assumption
    ambient: {mean_c: 22, daily_range_c: 12}          # assumption
    grid: *grid                                       # assumption
    storage: *storage                                 # assumption
    scheduler: *scheduler                             # assumption
    faults:
      crash: {<<: *crash, rate_per_1000_host_days: 0.8}  # [R] section 5.2, second-hand
      dead_optics: *dead_optics                       # assumption
    repair: *repair                                   # assumption
    parts:
      board: {stock: 4, lead_time_h: 120, price_usd: 24000, refund_share: 0.9}  # assumption
      optics: *optics                                 # assumption
    costs: {energy_usd_per_mwh: 55}                   # assumption

# Boards differ by generation, so each site keeps its own. All use the same optics.
depots:
  optics_depot: {part: optics, stock: 12, lead_time_h: 120, ship_h: 24}  # assumption

incidents:
  blackout: {region: west, at_h: 500, for_h: 60, takes: grid}  # assumption: it outlasts the fuel
  storm: {region: central, per_year: 6, for_h: {dist: lognormal, mean: 6, sigma: 1.2}, takes: grid}  # assumption

jobs:
  pretrain:
    accelerators: 2048                                # assumption
    clusters: [nevada, oregon, oklahoma]              # assumption
    priority: 1                                       # assumption
    compute_s: 6                                      # assumption
    gradient_gbyte: 140                               # assumption
    overlap: 0.3                                      # assumption
    checkpoint_min: 30                                # assumption
    checkpoint_gbyte: 2000                            # assumption
    restart_min: 8                                    # assumption

queue:
  classes:
    research: &research
      jobs_per_day: 26                                # assumption
      min_accelerators: 64                            # assumption
      max_accelerators: 512                           # assumption
      run_h: {dist: lognormal, mean: 20, sigma: 0.8}  # assumption
      checkpoint_min: 60                              # assumption
      checkpoint_gbyte: 200                           # assumption
      restart_min: 5                                  # assumption
    products: {<<: *research, jobs_per_day: 9}        # assumption

pooling:
  move_after_h: 0.5                                   # assumption
  rebalance_h: 6                                      # assumption
  move_min: 10                                        # assumption
  wan_gbit_s: 100                                     # assumption
  move_usd_per_gbyte: 0.02                            # assumption
  replicated: true                                    # assumption: a dark site's checkpoints can be had elsewhere

policy:
  placement: fastest                                  # assumption
