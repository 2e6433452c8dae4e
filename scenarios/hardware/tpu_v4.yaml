# Sources:
#   [P] Jouppi et al., "TPU v4: An Optically Reconfigurable Supercomputer...", ISCA 2023
#   [C] Google's Cloud TPU v4 documentation
#   [S] "How to Scale Your Model" (jax-ml/scaling-book), the chapters on TPUs and sharding
#   [G] Google's data center efficiency page
format: 1
description: TPU v4 hosts in cubes behind optical switches

fleet:
  accelerators_per_host: 4  # [P] section 2, second-hand

network:
  kind: torus               # [P] section 2, second-hand
  wiring: ocs               # [P]
  hosts_per_cube: 16        # [P] section 2, second-hand: a cube is 4x4x4 chips
  link_gbyte_s: 45          # [S]
  latency_us: 1             # [S]

power:
  busy_w: 180               # assumption: between the mean (170) and the peak (192) of a chip in [C]
  waiting_w: 90             # assumption: a waiting chip draws the minimum in [C]
  idle_w: 90                # [C], the minimum
  host_w: 400               # assumption
  pue: 1.09                 # [G], the fleet in 2024, second-hand

# No price here is sourced.
costs:
  accelerator_usd: 6000           # assumption
  host_usd: 12000                 # assumption
  network_usd_per_host: 1800      # assumption
  amortization_years: 5           # assumption
  facility_usd_per_kw_year: 1200  # assumption
  energy_usd_per_mwh: 80          # assumption
  wage_usd_per_h: 75              # assumption
  holding_share_per_year: 0.25    # assumption
