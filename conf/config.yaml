# Hydra's root config. It sets how a sweep's points are launched; scenarios/ says what they simulate.
defaults:
  - _self_
  - experiment: null
  - override hydra/job_logging: disabled
  - override hydra/hydra_logging: disabled

point: ???  # the number of a checked point; fleetsim sets it

hydra:
  output_subdir: null
  sweep:
    subdir: .
  job:
    name: fleetsim
    chdir: false
