# Sources:
#   [L] Latif et al., a study of the power that an 8-GPU H100 node draws, IEEE Access 2025
#   [N] NVIDIA's H100 SXM specification
format: 1
description: Hosts of eight H100 GPUs on a switched fabric

fleet:
  accelerators_per_host: 8  # [L]
  nics_per_host: 8          # assumption: one for each GPU

network:
  kind: switched            # assumption: a non-blocking fabric
  nic_gbit_s: 400           # assumption
  latency_us: 5             # assumption

# [L] measured 7.9 kW for a host in training and 1.8 kW for an idle one (second-hand).
# The rest of a host draws a constant here, so the split favors training: 7.9 kW busy, 2.9 kW idle.
power:
  busy_w: 700               # [N], the power limit, second-hand
  waiting_w: 150            # assumption: no figure is published
  idle_w: 75                # assumption
  host_w: 2300              # 7.9 kW in [L], less eight GPUs at busy_w
  pue: 1.2                  # assumption

# No price here is sourced.
costs:
  accelerator_usd: 25000          # assumption
  host_usd: 60000                 # assumption
  network_usd_per_host: 30000     # assumption
  amortization_years: 5           # assumption
  facility_usd_per_kw_year: 1200  # assumption
  energy_usd_per_mwh: 80          # assumption
  wage_usd_per_h: 75              # assumption
  holding_share_per_year: 0.25    # assumption
