# @package _global_
# Checkpoint intervals for a job with few spares that waits for hosts, or shrinks
hydra:
  sweeper:
    params:
      scenario: gpu_cluster
      fleet.hosts: 2056
      jobs.pretrain.min_size_share: 1,0.95
      jobs.pretrain.checkpoint_min: 3,10,30,auto
