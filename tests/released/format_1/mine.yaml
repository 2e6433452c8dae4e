# As a user of format 1 might write it. Every value is an assumption.
format: 1
description: Café cluster
run: {days: 3, replicates: 2, seed: 7, max_replicates: 10}
fleet: {hosts: 6}
faults:
  dead: {rate_per_1000_host_days: 150, fixed_by: {reboot: 0.5, swap: 1}}
repair:
  remedies:
    reboot: {time_h: {dist: exponential, mean: 1}}
    swap: {time_h: {dist: exponential, mean: 5}}
power: {busy_w: 300, idle_w: 50}
costs: {accelerator_usd: 9000}
