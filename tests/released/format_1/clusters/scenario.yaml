format: 1
description: ''
run:
  days: 2.0
  warmup_days: 0.0
  replicates: 2
  precision: {}
  max_replicates: auto
  seed: 0
  workers: auto
  events: false
  headline_job: null
  headline_service: null
clusters:
  east:
    format: 1
    description: Café cluster
    run: {headline_job: null, headline_service: null}
    fleet: {hosts: 6, accelerators_per_host: 8, nics_per_host: 8, hosts_per_rack: 1, age_days: 0.0, lemon_share: 0.0}
    bom:
      nodes: {}
      frus: {}
      components: {}
    network: {kind: switched, topology: null, collective: ring, latency_us: 0.0, nic_gbit_s: 400.0, intra_host_gbyte_s: null, intra_host_latency_us: 0.0, link_gbyte_s: 45.0, hosts_per_cube: 16, wiring: ocs, optical_switches: 48, racks_per_switch: 1}
    faults:
      dead:
        by_hour: null
        by_weekday: null
        rate_per_1000_host_days: 150.0
        life_days: null
        unit: null
        effect: crash
        slowdown: 1.0
        detect_h: 0.0
        clears_h: null
        worsens_to: null
        worsens_h: null
        fixed_by: {reboot: 0.5, swap: 1.0}
        relapses: {}
        relapse_h: null
        symptom: null
        wrong_host: 0.0
        prior: 0.01
        idle_factor: 1.0
        lemon_factor: 1.0
        by_month: null
        doubling_c: null
        scope: host
        batch_chance: 0.0
        batch_hosts: 2.0
    fabric_faults: {}
    incidents: {}
    regimes: {}
    campaigns: {}
    replay:
      file: null
      columns: {host: null, start: null, end: null, cause: null}
      time_unit: null
      date_order: null
    diagnosis:
      checks: {}
      screens: {}
      test_above: 0.0
      drain_above: 0.0
      skip_below: 0.0
    repair:
      remedies:
        reboot:
          time_h: {dist: exponential, mean: 1.0}
          technician: false
          part: null
          fru: null
          in_service: false
          cuts_links: false
          neighbors: null
        swap:
          time_h: {dist: exponential, mean: 5.0}
          technician: false
          part: null
          fru: null
          in_service: false
          cuts_links: false
          neighbors: null
      playbooks: {}
      shifts: {}
      holidays: []
      travel_h: 0.0
      priorities: {}
      memory_days: 0.0
      max_hosts_out: null
      retirement: {repairs: null, within_days: 30.0, part_wait_h: null, replacement_h: 0.0}
    parts: {}
    jobs: {}
    services: {}
    queue:
      classes: {}
      file: null
      columns: []
      time_unit: null
      date_order: null
      load_factor: 1.0
      backfill: easy
    scheduler:
      preempt_after_h: null
      hot_spares: 0
      cold_spares: 0
      cold_start_min: 0.0
      quarantine: {crashes: null, within_h: 1.0, fix_h: 24.0}
    policy: {degraded: keep, partial: at_once, offsets: none, drain: now, repair: naive}
    power:
      busy_w: 300.0
      waiting_w: 0.0
      idle_w: 50.0
      host_w: 0.0
      network_w: 0.0
      pue: 1.0
      cap_kw: null
      racks_per_domain: null
      domain_cap_kw: null
      speed_exponent: 2.0
      min_speed: 0.25
      recovery: {racks_per_min: null, boot_min: 0.0, fail_chance: 0.0, fault: null}
    cooling: {kind: null, racks_per_domain: null, domain_cap_kw: null, free_below_c: null, pue_per_c: null, rated_c: null, derate_per_c: null}
    ambient: {mean_c: 15.0, daily_range_c: 0.0, seasonal_range_c: 0.0, hottest_day: 200.0, file: null, time_unit: null, date_order: null}
    grid: {battery_min: 0.0, generators: 0, generators_needed: 1, start_chance: 1.0, transfer_chance: 1.0, start_min: 0.0, fuel_h: null}
    storage: {gbyte_s: null}
    costs: {accelerator_usd: 9000.0, host_usd: 0.0, network_usd_per_host: 0.0, amortization_years: 5.0, facility_usd_per_kw_year: 0.0, energy_usd_per_mwh: 0.0, wage_usd_per_h: 0.0, replacement_usd: 0.0, holding_share_per_year: 0.0}
    uncertainty: {}
    region: null
    speed: 1.0
  west:
    format: 1
    description: Café cluster
    run: {headline_job: null, headline_service: null}
    fleet: {hosts: 6, accelerators_per_host: 8, nics_per_host: 8, hosts_per_rack: 1, age_days: 0.0, lemon_share: 0.0}
    bom:
      nodes: {}
      frus: {}
      components: {}
    network: {kind: switched, topology: null, collective: ring, latency_us: 0.0, nic_gbit_s: 400.0, intra_host_gbyte_s: null, intra_host_latency_us: 0.0, link_gbyte_s: 45.0, hosts_per_cube: 16, wiring: ocs, optical_switches: 48, racks_per_switch: 1}
    faults:
      dead:
        by_hour: null
        by_weekday: null
        rate_per_1000_host_days: 150.0
        life_days: null
        unit: null
        effect: crash
        slowdown: 1.0
        detect_h: 0.0
        clears_h: null
        worsens_to: null
        worsens_h: null
        fixed_by: {reboot: 0.5, swap: 1.0}
        relapses: {}
        relapse_h: null
        symptom: null
        wrong_host: 0.0
        prior: 0.01
        idle_factor: 1.0
        lemon_factor: 1.0
        by_month: null
        doubling_c: null
        scope: host
        batch_chance: 0.0
        batch_hosts: 2.0
    fabric_faults: {}
    incidents: {}
    regimes: {}
    campaigns: {}
    replay:
      file: null
      columns: {host: null, start: null, end: null, cause: null}
      time_unit: null
      date_order: null
    diagnosis:
      checks: {}
      screens: {}
      test_above: 0.0
      drain_above: 0.0
      skip_below: 0.0
    repair:
      remedies:
        reboot:
          time_h: {dist: exponential, mean: 1.0}
          technician: false
          part: null
          fru: null
          in_service: false
          cuts_links: false
          neighbors: null
        swap:
          time_h: {dist: exponential, mean: 5.0}
          technician: false
          part: null
          fru: null
          in_service: false
          cuts_links: false
          neighbors: null
      playbooks: {}
      shifts: {}
      holidays: []
      travel_h: 0.0
      priorities: {}
      memory_days: 0.0
      max_hosts_out: null
      retirement: {repairs: null, within_days: 30.0, part_wait_h: null, replacement_h: 0.0}
    parts: {}
    jobs: {}
    services: {}
    queue:
      classes: {}
      file: null
      columns: []
      time_unit: null
      date_order: null
      load_factor: 1.0
      backfill: easy
    scheduler:
      preempt_after_h: null
      hot_spares: 0
      cold_spares: 0
      cold_start_min: 0.0
      quarantine: {crashes: null, within_h: 1.0, fix_h: 24.0}
    policy: {degraded: keep, partial: at_once, offsets: none, drain: now, repair: naive}
    power:
      busy_w: 300.0
      waiting_w: 0.0
      idle_w: 50.0
      host_w: 0.0
      network_w: 0.0
      pue: 1.0
      cap_kw: null
      racks_per_domain: null
      domain_cap_kw: null
      speed_exponent: 2.0
      min_speed: 0.25
      recovery: {racks_per_min: null, boot_min: 0.0, fail_chance: 0.0, fault: null}
    cooling: {kind: null, racks_per_domain: null, domain_cap_kw: null, free_below_c: null, pue_per_c: null, rated_c: null, derate_per_c: null}
    ambient: {mean_c: 15.0, daily_range_c: 0.0, seasonal_range_c: 0.0, hottest_day: 200.0, file: null, time_unit: null, date_order: null}
    grid: {battery_min: 0.0, generators: 0, generators_needed: 1, start_chance: 1.0, transfer_chance: 1.0, start_min: 0.0, fuel_h: null}
    storage: {gbyte_s: null}
    costs: {accelerator_usd: 9000.0, host_usd: 0.0, network_usd_per_host: 0.0, amortization_years: 5.0, facility_usd_per_kw_year: 0.0, energy_usd_per_mwh: 0.0, wage_usd_per_h: 0.0, replacement_usd: 0.0, holding_share_per_year: 0.0}
    uncertainty: {}
    region: null
    speed: 2.0
jobs:
  train:
    hosts: null
    accelerators: 32
    shape: null
    count: 1
    steps: null
    priority: 0
    compute_s: 1.0
    jitter: 0.0
    overlap: 0.0
    stress: 1.0
    gradient_gbyte: 0.0
    checkpoint_min: ideal
    checkpoint_write_s: 0.0
    checkpoint_gbyte: 0.0
    restart_min: 0.0
    requeue_min: null
    min_size_share: 1.0
    regrow_after_h: 0.0
    poison: null
    speed_spread: 0.0
    workers_per_host: 1
    copy_us: 0.0
    copy_over_nics: true
    workers_per_link: 1
    timing_noise: 0.0
    retune_delay_min: 0.0
    retune_s: 0.0
    hosts_per_replica: 1
    policy: null
    clusters: []
queue:
  classes: {}
  file: null
  columns: []
  time_unit: null
  date_order: null
  load_factor: 1.0
incidents: {}
depots: {}
pooling: {move_after_h: null, rebalance_h: null, move_min: 0.0, wan_gbit_s: null, move_usd_per_gbyte: 0.0, replicated: false}
policy: {placement: most_free}
