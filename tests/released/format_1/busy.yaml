extends: mine.yaml
replay: {file: outages.csv, time_unit: hours}
repair:
  remedies: {swap: {technician: true, part: board}}
  shifts: {day: {start: "09:00", end: "17:00"}}
parts: {board: {stock: 2, lead_time_h: 30}}
policy: {partial: {name: at_k_dead, k: 3}}
jobs:
  train: {hosts: 3, checkpoint_min: auto, checkpoint_write_s: 20, restart_min: 10}
services:
  chat: {requests_per_s: 1}
queue:
  classes: {small: {jobs_per_day: 3, max_accelerators: 2}}
