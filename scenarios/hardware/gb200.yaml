# Sources:
#   [U] NVIDIA's DGX GB200 user guide
#   [B] NVIDIA's Blackwell datasheet
format: 1
description: Liquid-cooled racks of 72 GB200 GPUs

fleet:
  accelerators_per_host: 4  # assumption: a compute tray
  hosts_per_rack: 18        # [U], second-hand: 72 GPUs a rack
  nics_per_host: 4          # assumption: one for each GPU

network:
  kind: switched            # assumption: a non-blocking fabric
  nic_gbit_s: 800           # assumption
  latency_us: 5             # assumption

power:
  busy_w: 1200              # [B], the most for a GPU, second-hand
  waiting_w: 250            # assumption: no figure is published
  idle_w: 130               # assumption
  host_w: 1867              # about 120 kW a rack in [U], second-hand, less 72 GPUs at busy_w
  pue: 1.1                  # assumption

cooling:
  kind: liquid              # assumption

# No price here is sourced.
costs:
  accelerator_usd: 38000          # assumption
  host_usd: 15000                 # assumption
  network_usd_per_host: 24000     # assumption
  amortization_years: 5           # assumption
  facility_usd_per_kw_year: 1200  # assumption
  energy_usd_per_mwh: 80          # assumption
  wage_usd_per_h: 75              # assumption
  holding_share_per_year: 0.25    # assumption
