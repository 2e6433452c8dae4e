# @package _global_
# Wait, try again or repair together, under a tight and a loose cap on hosts out
hydra:
  sweeper:
    params:
      scenario: repair_deadlock
      policy.repair: naive,retry,joint
      repair.max_hosts_out: 5,16
