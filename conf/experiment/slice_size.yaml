# @package _global_
# Fleet goodput against slice size, with optical and static wiring, at 99.0%, 99.5% and 99.9% host availability
hydra:
  sweeper:
    params:
      scenario: pod_slices
      run.workers: 2  # Each point is too short for `auto` to start any.
      # Hours down for each 30,000 up, so 99.0%, 99.5% and 99.9%.
      repair.remedies.repair.time_h: 303.03,150.75,30.03
      network.wiring: ocs,static
      # Each size with as many slices as fit in 4,096 chips.
      jobs.slice: >-
        {accelerators:64,count:64},
        {accelerators:256,count:16},
        {accelerators:512,count:8},
        {accelerators:1024,count:4},
        {accelerators:2048,count:2},
        {accelerators:3072,count:1}
