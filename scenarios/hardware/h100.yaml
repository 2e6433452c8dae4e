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
