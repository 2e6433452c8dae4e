# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [T] The InfiniteHBD fault trace (400 hosts, 349 days)
format: 1
extends: hardware/h100
description: A service of 24 replicas, each on 16 GPUs, under a daily load

run:
  days: 28                  # assumption
  warmup_days: 7            # assumption: several of the slowest repairs
  replicates: 20            # assumption

fleet:
  hosts: 52                 # assumption: 4 are spares

faults:
  crash:
    rate_per_1000_host_days: 4.18                        # [T]: all its faults
    detect_h: 0.02                                       # assumption
    fixed_by: {reboot: 0.6, service: 1}                  # assumption
  nic_down:
    rate_per_1000_host_days: 2                           # assumption
    effect: nic_down                                     # assumption
    detect_h: 0.05                                       # assumption
    clears_h: {dist: exponential, mean: 4}               # assumption
    fixed_by: {service: 1}                               # assumption
  straggler:
    rate_per_1000_host_days: 2                           # assumption
    effect: straggle                                     # assumption
    slowdown: {dist: empirical, values: [1.05, 1.1, 1.2, 1.35]}  # assumption
    detect_h: {dist: exponential, mean: 1}               # assumption
    clears_h: {dist: exponential, mean: 6}               # assumption
    fixed_by: {reboot: 0.6, service: 1}                  # assumption

repair:
  remedies:
    reboot: {time_h: 0.3}                                # assumption
    service: {time_h: {dist: exponential, mean: 24}}     # assumption: the wait for a technician included

services:
  chat:
    replicas: 24                                         # assumption
    hosts_per_replica: 2                                 # assumption
    slots_per_replica: 16                                # assumption: the requests in a batch
    requests_per_s: 115                                  # assumption: 97% of capacity at the peak
    by_hour: [0.6, 0.5, 0.4, 0.4, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.4, 1.5, 1.5, 1.5, 1.5, 1.4, 1.3, 1.2, 1.2, 1.1, 1.1, 1.1, 1, 0.8]  # assumption
    service_ms: {dist: lognormal, mean: 2000, sigma: 0.5}  # assumption: 100 steps, of computing alone
    compute_s: 0.02                                      # assumption
    allreduce_gbyte: 0.6                                 # assumption
    slo_ms: 8000                                         # assumption
    timeout_ms: 30000                                    # assumption
    reload_min: {dist: lognormal, mean: 10, sigma: 0.3}  # assumption
