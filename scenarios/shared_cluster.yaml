# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [K] Kokolis et al., "Revisiting Reliability in Large-Scale ML Research Clusters", HPCA 2025,
#       sections II to IV, cluster RSC-1 (second-hand)
format: 1
description: A research cluster of 16,384 GPUs that runs 7,200 jobs a day

run:
  days: 7                   # assumption
  warmup_days: 3            # assumption: several of the longest usual jobs and repairs
  replicates: 8             # assumption

fleet:
  hosts: 2048               # [K]: 16k GPUs
  accelerators_per_host: 8  # [K]

faults:
  crash:
    rate_per_1000_host_days: 6.5                         # [K]
    detect_h: {dist: exponential, mean: 0.05}            # assumption; [K]'s checks run every 5 minutes
    fixed_by: {reboot: 0.6, service: 1}                  # assumption

repair:
  remedies:
    reboot: {time_h: 0.5}                                # assumption
    service: {time_h: {dist: exponential, mean: 16}}     # assumption: the wait for a technician included

# The exponents and run times were chosen to give [K]'s mix: 41% of jobs use one GPU, 92% fit a host and
# ask for 9% of the GPU time, and those of 256 or more ask for 66%. All ask for 83% of the fleet.
# So these figures match [K] by construction.
queue:
  classes:
    small:
      jobs_per_day: 6600                                 # [K]: 7,200 in all; the split is an assumption
      by_hour: &day [0.7, 0.6, 0.5, 0.5, 0.5, 0.5, 0.6, 0.7, 0.9, 1.2, 1.4, 1.4, 1.3, 1.4, 1.5, 1.5, 1.4, 1.3, 1.2, 1.1, 1, 1, 0.9, 0.9]  # assumption
      max_accelerators: 8                                # assumption
      size_exponent: 0.7                                 # assumption
      run_h: {dist: lognormal, mean: 1.77, sigma: 1.5}   # assumption
      max_run_h: 168                                     # [K]
      checkpoint_min: 60                                 # assumption
      restart_min: 5                                     # assumption, within [K]'s 5 to 20 minutes
      requeue_min: 2                                     # assumption; in [K] a failed job is requeued
    medium:
      jobs_per_day: 540                                  # assumption
      by_hour: *day                                      # assumption
      min_accelerators: 16                               # assumption
      max_accelerators: 128                              # assumption
      run_h: {dist: lognormal, mean: 4.43, sigma: 1.2}   # assumption
      max_run_h: 168                                     # [K]
      priority: 1                                        # assumption
      checkpoint_min: 60                                 # assumption
      checkpoint_write_s: 20                             # assumption
      restart_min: 5                                     # assumption, within [K]'s 5 to 20 minutes
      requeue_min: 2                                     # assumption; in [K] a failed job is requeued
    large:
      jobs_per_day: 60                                   # assumption
      by_hour: *day                                      # assumption
      min_accelerators: 256                              # assumption
      max_accelerators: 8192                             # assumption: half the fleet
      size_exponent: 1.5                                 # assumption
      run_h: {dist: lognormal, mean: 7.25, sigma: 0.8}   # assumption
      max_run_h: 168                                     # [K]
      priority: 2                                        # assumption
      checkpoint_min: 60                                 # assumption
      checkpoint_write_s: 30                             # assumption
      restart_min: 10                                    # assumption, within [K]'s 5 to 20 minutes
      requeue_min: 2                                     # assumption; in [K] a failed job is requeued

scheduler:
  preempt_after_h: 2                                     # [K]

power:
  busy_w: 400               # assumption
  waiting_w: 100            # assumption
  idle_w: 60                # assumption
  host_w: 1800              # assumption
  pue: 1.2                  # assumption

# No price here is sourced.
costs:
  accelerator_usd: 10000          # assumption
  host_usd: 40000                 # assumption
  network_usd_per_host: 15000     # assumption
  amortization_years: 5           # assumption
  facility_usd_per_kw_year: 1200  # assumption
  energy_usd_per_mwh: 80          # assumption
  wage_usd_per_h: 75              # assumption
  holding_share_per_year: 0.25    # assumption
