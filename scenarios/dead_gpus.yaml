# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
format: 1
extends: hardware/h100
description: Hosts that lose one GPU at a time, on boards that are swapped whole

run:
  days: 180                                       # assumption
  warmup_days: 45                                 # assumption: three lead times

fleet:
  hosts: 64                                       # assumption

bom:
  frus:
    gpu_board: {part: board}                      # assumption
  components:
    gpu: {fru: gpu_board, count: 8, loses: {accelerators: 1}}  # assumption: the other seven work on

faults:
  dead_gpu: {unit: gpu, rate_per_1000_host_days: 2}  # assumption

repair:
  remedies:
    swap_board: {time_h: 3, technician: true, fru: gpu_board}  # assumption

parts:
  board: {stock: 4, lead_time_h: 336, price_usd: 200000, refund_share: 0.9}  # assumption

jobs:
  mix: {accelerators: 1, count: 512}              # assumption: a job on every GPU
