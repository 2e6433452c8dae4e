# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
# The faults, their rates and their remedies are gpu_cluster's, which cites them.
#   [K] Kokolis et al., "Revisiting Reliability in Large-Scale ML Research Clusters", HPCA 2025
#   [D] NVIDIA's DCGM guide, diagnostic levels
format: 1
extends: gpu_cluster
description: A year of 1,048,576 GPUs, with hidden faults, diagnosis, crews and parts

run:
  days: 365                                              # assumption
  warmup_days: 32                                        # assumption: long enough for hidden faults to build up
  replicates: 2                                          # assumption: so large a fleet varies little

fleet:
  hosts: 131072                                          # assumption: 129,024 for jobs, and 2,048 spares
  hosts_per_rack: 8                                      # assumption

faults:
  gpu_hbm:                                               # a third of these now give warning, as ecc_errors
    rate_per_1000_host_days: 0.434                       # assumption
  ecc_errors:
    rate_per_1000_host_days: 0.217                       # assumption
    effect: latent                                       # assumption
    detect_h: null                                       # assumption
    worsens_to: gpu_hbm                                  # assumption
    worsens_h: {dist: exponential, mean: 240}            # assumption
    fixed_by: {swap_gpu_board: 1}                        # assumption
  silent_corruption:
    effect: corrupt                                      # assumption
    detect_h: {dist: exponential, mean: 1}               # assumption
  software_bug:
    wrong_host: 0.2                                      # assumption
  faulty_gpu:
    relapses: {reboot: 0.2}                              # assumption
    relapse_h: {dist: exponential, mean: 72}             # assumption

diagnosis:
  checks:
    ecc_counters:
      every_h: 0.08333                                   # [K]: five minutes, second-hand
      sensitivity: {ecc_errors: 0.001}                   # assumption: an error every few days
      false_alarm: 2e-7                                  # assumption
  screens:
    stress:
      burn_in: true                                      # assumption
      confirms: true                                     # assumption
      time_h: 0.58                                       # [D]: the most for level 3, second-hand
      sensitivity: {ecc_errors: 0.9}                     # assumption
      false_alarm: 0.004                                 # assumption
  test_above: 0.3                                        # assumption
  drain_above: 0.85                                      # assumption

repair:
  travel_h: 0.25                                         # assumption
  shifts:
    weekday: {technicians: 60}                           # assumption
    weekend: {technicians: 30}                           # assumption
    always: {technicians: 20}                            # assumption

parts:
  gpu_board: {stock: 1600}                               # assumption
  network_part: {stock: 160}                             # assumption
  host_part: {stock: 120}                                # assumption

jobs:
  frontier: &job
    hosts: 8192                                          # assumption
    count: 4                                             # assumption
    compute_s: 5.8                                       # assumption
    jitter: 0.005                                        # assumption
    gradient_gbyte: 810                                  # assumption
    overlap: 0.65                                        # assumption
    checkpoint_min: auto                                 # assumption
    checkpoint_write_s: 10                               # assumption
    restart_min: {dist: lognormal, mean: 7, sigma: 0.3}  # assumption, within [K]'s 5 to 20 minutes, second-hand
  pretrain:
    count: 32                                            # assumption
  finetune:
    <<: *job                                             # assumption
    hosts: 128                                           # assumption
    count: 240                                           # assumption
    gradient_gbyte: 140                                  # assumption

power:
  network_w: 38400000                                    # assumption: 64 times gpu_cluster's
