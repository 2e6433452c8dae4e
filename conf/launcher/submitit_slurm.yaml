# @package hydra.launcher
# For hydra/launcher=submitit_slurm: one job array.
cpus_per_task: 1
array_parallelism: 256  # the most jobs; more points than that are dealt among them
timeout_min: 60  # for a job, with all its points
submitit_folder: ${hydra.sweep.dir}/%j
