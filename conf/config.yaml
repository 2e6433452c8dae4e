# Hydra's root config. It sets how a sweep's points are launched; scenarios/ says what they simulate.
defaults:
  - _self_
  - experiment: null
  - launcher: null  # our settings, over the plugin's; fleetsim picks those named by hydra/launcher
  - override hydra/job_logging: disabled
  - override hydra/hydra_logging: disabled

job: ???  # a number that stands for some checked points; fleetsim sets it

hydra:
  output_subdir: null
  sweep:
    subdir: .
  job:
    name: fleetsim
    chdir: false
