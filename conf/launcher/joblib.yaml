# @package hydra.launcher
# For hydra/launcher=joblib: processes on this machine.
n_jobs: -1  # workers, of one core each; -1 is one for every core
batch_size: 1  # fleetsim has grouped the points already
