# A made-up story, so every value is an assumption. On the first Thursday a sensor bug makes a health check
# blame sound fans, and technicians use up the stock of this $4 part. On Monday a loss of cooling really
# kills a fan in 64 hosts, which then wait for the next delivery.
format: 1
extends: hardware/h100
description: False alarms empty the stock of fans just before a large incident

run:
  days: 35                                               # assumption
  warmup_days: 49                                        # assumption: it leaves about 74 fans at time 0
  replicates: 20                                         # assumption

fleet:
  hosts: 512                                             # assumption: 480 for jobs, and 32 spares
  hosts_per_rack: 8                                      # assumption

bom:
  frus:
    fan: {count: 6, part: fan}                           # assumption

faults:
  worn_fan:                                              # only the health check sees it, until it seizes
    unit: fan                                            # assumption
    rate_per_1000_host_days: 0.5                         # assumption
    effect: latent                                       # assumption
    detect_h: null                                       # assumption
    worsens_to: seized_fan                               # assumption
    worsens_h: {dist: exponential, mean: 48}             # assumption
    symptom: fan_alarm                                   # assumption
    prior: 2e-6                                          # assumption: about its chance between two checks
  seized_fan:
    unit: fan                                            # assumption
    detect_h: 0.05                                       # assumption
    symptom: overheated                                  # assumption

diagnosis:
  checks:
    fan_speed:
      every_h: 0.08333                                   # assumption: five minutes
      sensitivity: {worn_fan: 0.95}                      # assumption
      false_alarm: 2e-6                                  # assumption

incidents:
  sensor_bug:
    at_h: 78                                             # assumption: Thursday at 06:00
    for_h: 24                                            # assumption
    false_alarm_factor: {fan_speed: 400}                 # assumption: about 120 false alarms
  cooling_loss:
    at_h: 177                                            # assumption: the next Monday at 09:00
    fault: seized_fan                                    # assumption
    racks: [0, 1, 2, 3, 4, 5, 6, 7]                      # assumption

repair:
  remedies:
    swap_fan:
      time_h: {dist: lognormal, mean: 0.3, sigma: 0.3}   # assumption
      technician: true                                   # assumption
      fru: fan                                           # assumption
  travel_h: 0.2                                          # assumption
  priorities: {overheated: 1}                            # assumption: hosts that are down go first
  shifts:
    day: {technicians: 3, start: "07:00", end: "19:00"}  # assumption

parts:
  fan:
    price_usd: 80                                        # assumption
    stock: 100                                           # assumption
    reorder_point: 20                                    # assumption
    batch: 100                                           # assumption
    lead_time_h: {dist: gamma, mean: 336, shape: 50}     # assumption: two weeks

jobs:
  train:
    hosts: 32                                            # assumption
    count: 15                                            # assumption
    compute_s: 2                                         # assumption
    checkpoint_min: 30                                   # assumption
    checkpoint_write_s: 15                               # assumption
    restart_min: 8                                       # assumption
