# @package _global_
# Goodput against the checkpoint interval of a 16,384-GPU job
hydra:
  sweeper:
    params:
      scenario: gpu_cluster
      jobs.pretrain.checkpoint_min: 2,5,10,20,60
