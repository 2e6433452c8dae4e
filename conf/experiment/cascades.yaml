# @package _global_
# Preemption cascades, as the load on a shared cluster rises
hydra:
  sweeper:
    params:
      scenario: shared_cluster
      queue.load_factor: 0.4,0.6,0.8,1
