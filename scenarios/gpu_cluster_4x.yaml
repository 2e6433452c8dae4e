# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
format: 1
extends: gpu_cluster
description: One job on 65,536 GPUs, with four times the spares, crew and stock of gpu_cluster

fleet:
  hosts: 8320                                     # assumption

repair:
  shifts:
    weekday: {technicians: 12}                    # assumption
    weekend: {technicians: 4}                     # assumption

parts:
  gpu_board: {stock: 80}                          # assumption
  network_part: {stock: 24}                       # assumption
  host_part: {stock: 12}                          # assumption

jobs:
  pretrain:
    accelerators: 65536                           # assumption
    checkpoint_min: auto                          # assumption
