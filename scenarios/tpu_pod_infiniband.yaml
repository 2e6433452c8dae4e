# tpu_pod with a fabric on which every AllReduce takes twice as long. Every value names its source or is an assumption.
#   [P] Jouppi et al., "TPU v4: An Optically Reconfigurable Supercomputer...", ISCA 2023
# [P] section 7.3 (second-hand): with Infiniband an all-reduce is 1.8 to 2.4 times slower, and a job as little
# as about 10% slower. tpu_pod's first job was given a step within that range, so its 10% here is true by
# construction, and validates nothing.
# Only the speed stands for Infiniband. Cubes, faults and repairs stay those of the torus.
format: 1
extends: tpu_pod
description: The TPU v4 pod on a fabric with half the AllReduce speed, standing for Infiniband

network:
  link_gbyte_s: 22.5        # assumption: half of tpu_pod's, within [P]'s 1.8 to 2.4 times, second-hand
  latency_us: 2             # assumption: twice tpu_pod's, so that the whole AllReduce doubles

power:
  network_w: 30000          # assumption: as much as the optical fabric. [P]'s 568 switches (second-hand) may draw more
