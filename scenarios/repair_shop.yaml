# Every value names its source or is an assumption. Replace the assumptions before you plan with it.
#   [L] "The Llama 3 Herd of Models", section 3.3, table 5: counts over 2,048 hosts and 54 days
#   [K] Kokolis et al., "Revisiting Reliability in Large-Scale ML Research Clusters", HPCA 2025
#   [B] "Robust LLM Training Infrastructure at ByteDance"
#   [D] NVIDIA's DCGM guide, diagnostic levels
#   [A] amcompute.com, "When a GPU Dies in Production" (anecdotal)
format: 1
extends: hardware/h100
description: A GPU fleet with hidden faults, lemons and uncertain diagnosis

run:
  days: 91                                               # assumption
  warmup_days: 63                                        # assumption: several of the slowest findings
  replicates: 20                                         # assumption

fleet:
  hosts: 256                                             # assumption: 248 for jobs, and 8 spares
  hosts_per_rack: 8                                      # assumption
  age_days: 365                                          # assumption
  lemon_share: 0.015                                     # [K]: 1.2% and 1.7%, second-hand

bom:
  nodes:
    compute: {count: 1}                                  # assumption
    smart_nic: {count: 2, loses: {nics: 4}}              # assumption
  frus:
    gpu_board: {node: compute, part: gpu_board}          # assumption
    riser_cable: {node: compute, count: 4, part: cable, loses: {accelerators: 2}}  # assumption
    nic_cable: {node: smart_nic, count: 4, part: cable, loses: {nics: 1}}          # assumption
  components:
    gpu: {fru: gpu_board, count: 8, loses: {accelerators: 1}}                      # assumption

# [L]'s rates stand here for a sound, busy host. Lemons, relapses and wear come on top, so this fleet fails
# more often than [L]'s did.
faults:
  # Three faults look like a missing GPU. Their rates add up to the 1.338 of [L]'s 148 faulty GPUs.
  dead_gpu:
    unit: gpu                                            # assumption
    rate_per_1000_host_days: 0.738                       # assumption
    idle_factor: 0.3                                     # assumption
    detect_h: &hang {dist: exponential, mean: 0.05}      # assumption
    symptom: missing_gpu                                 # assumption
  bad_riser:
    unit: riser_cable                                    # assumption
    rate_per_1000_host_days: 0.2                         # assumption
    detect_h: *hang                                      # assumption
    symptom: missing_gpu                                 # assumption
  unseated_interposer:
    effect: accelerator_down                             # assumption
    rate_per_1000_host_days: 0.4                         # assumption
    lemon_factor: 30                                     # assumption
    detect_h: *hang                                      # assumption
    symptom: missing_gpu                                 # assumption
    fixed_by: {reseat: 0.9, swap_board: 1}               # assumption
    relapses: {reseat: 0.2}                              # assumption
    relapse_h: {dist: exponential, mean: 72}             # assumption
  worn_hbm:                                              # correctable errors, until they are not
    unit: gpu                                            # assumption
    life_days: {dist: weibull, mean: 4000, shape: 2}     # assumption
    effect: latent                                       # assumption
    detect_h: null                                       # assumption
    worsens_to: hbm_failure                              # assumption
    worsens_h: {dist: exponential, mean: 240}            # assumption
  hbm_failure:
    unit: gpu                                            # assumption
    detect_h: *hang                                      # assumption
  silent_corruption:
    unit: gpu                                            # assumption
    rate_per_1000_host_days: 0.05425                     # [L]: 6 stops
    effect: corrupt                                      # assumption
    detect_h: {dist: exponential, mean: 720}             # assumption
  host_hang:
    rate_per_1000_host_days: 0.4883                      # [L]: 54 software bugs
    lemon_factor: 100                                    # assumption
    detect_h: *hang                                      # assumption
    wrong_host: 0.2                                      # assumption
    fixed_by: {reboot: 0.9, reinstall: 1}                # assumption
    relapses: {reboot: 0.2}                              # assumption
    relapse_h: {dist: exponential, mean: 15}             # assumption
  smart_nic_hang:
    unit: smart_nic                                      # assumption
    rate_per_1000_host_days: 0.5                         # assumption
    detect_h: *hang                                      # assumption
    fixed_by: {restart_smart_nic: 0.9, firmware: 1}      # assumption
  bad_nic_cable:
    unit: nic_cable                                      # assumption
    rate_per_1000_host_days: 0.3165                      # [L]: 35 switch or cable faults
    detect_h: *hang                                      # assumption

diagnosis:
  checks:
    ecc_counters:
      every_h: 0.08333                                   # [K]: five minutes, second-hand
      sensitivity: {worn_hbm: 0.001}                     # assumption: an error every few days
      false_alarm: 2e-6                                  # assumption
  screens:
    deep:
      every_h: 336                                       # assumption
      hosts_at_once: 4                                   # assumption: half of the spares
      time_h: 2.25                                       # [D]: the most for level 4, second-hand
      sensitivity: {silent_corruption: 0.7, worn_hbm: 0.8}  # [B] for the first, second-hand; else an assumption
      false_alarm: 0.002                                 # assumption
    stress:
      burn_in: true                                      # assumption
      confirms: true                                     # assumption
      time_h: 0.58                                       # [D]: the most for level 3, second-hand
      sensitivity: {unseated_interposer: 0.5, worn_hbm: 0.9}  # assumption
      false_alarm: 0.004                                 # assumption
  test_above: 0.3                                        # assumption
  drain_above: 0.85                                      # assumption

repair:
  remedies:
    restart_smart_nic: {time_h: 0.1, in_service: true}   # assumption
    reboot: {time_h: 0.3}                                # assumption
    firmware: {time_h: 0.75}                             # assumption
    reinstall: {time_h: 1.5}                             # assumption
    reseat: {time_h: 0.5, technician: true}              # assumption
    swap_nic_cable: {time_h: 0.5, technician: true, fru: nic_cable}  # assumption
    swap_riser: {time_h: 1, technician: true, fru: riser_cable}      # assumption
    swap_board:
      time_h: {dist: lognormal, mean: 3, sigma: 0.3}     # [A]: 2 to 4 hours; the spread is an assumption
      technician: true                                   # assumption
      fru: gpu_board                                     # assumption
  memory_days: 3                                         # assumption
  retirement: {repairs: 5, within_days: 60, replacement_h: 504}  # assumption
  travel_h: 0.25                                         # assumption
  holidays: [0, 147, 185, 245, 332, 358]                 # assumption
  shifts:
    day: {technicians: 1, days: [mon, tue, wed, thu, fri], start: "08:00", end: "17:00"}  # assumption

parts:
  gpu_board:
    price_usd: 200000                                    # assumption
    refund_share: 0.9                                    # assumption
    stock: 8                                             # assumption
    lead_time_h: {dist: gamma, mean: 168, shape: 6}      # assumption, within [A]'s 3 to 14 business days
  cable: {stock: 20, reorder_point: 6, batch: 15, lead_time_h: 120, price_usd: 300}  # assumption

jobs:
  train:
    hosts: 30                                            # assumption
    count: 8                                             # assumption
    compute_s: 2                                         # assumption
    gradient_gbyte: 140                                  # assumption
    overlap: 0.3                                         # assumption
    checkpoint_min: auto                                 # assumption
    checkpoint_write_s: 15                               # assumption
    restart_min: 8                                       # assumption, within [K]'s 5 to 20 minutes, second-hand
  notebook:
    accelerators: 2                                      # assumption
    count: 32                                            # assumption
    restart_min: 2                                       # assumption

costs:
  replacement_usd: 290000                                # assumption: the price of a host

policy:
  degraded: break_even                                   # assumption
  partial: at_once                                       # assumption
