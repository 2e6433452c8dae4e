# @package _global_
# Jobs that are pinned to a site or placed anywhere, with and without moves
hydra:
  sweeper:
    params:
      scenario: global_fleet
      run.replicates: 12
      # Pinned, each class has a site whose share of the work matches its share of the capacity.
      queue.classes: >-
        {research:{clusters:[oregon]},products:{clusters:[oklahoma]}},
        {research:{clusters:[]},products:{clusters:[]}}
      pooling: >-
        {move_after_h:null,rebalance_h:null},
        {move_after_h:0.5,rebalance_h:6}
