# @package hydra.launcher
# For hydra/launcher=submitit_local: submitit's jobs on this machine, as many as fit its cores.
cpus_per_task: 1
timeout_min: 43200  # a job may hold the whole sweep, and nothing queues behind it
submitit_folder: ${hydra.sweep.dir}/%j
