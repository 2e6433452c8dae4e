# @package _global_
# Keep or evict slow hosts, as stragglers get more common
hydra:
  sweeper:
    params:
      scenario: tpu_pod
      policy.degraded: keep,evict,break_even
      faults.straggler.rate_per_1000_host_days: 0.1,0.3,1
