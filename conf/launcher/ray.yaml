# @package hydra.launcher
# For hydra/launcher=ray: Ray's tasks.
ray:
  init:
    address: null  # the cluster in RAY_ADDRESS or on this machine, or else a new one on this machine
    include_dashboard: false
    object_store_memory: null  # the plugin would set one, which Ray refuses for a running cluster
  remote:
    num_cpus: 1
    max_retries: 0  # fleetsim does that; Ray would retry without end a task that runs out of memory
