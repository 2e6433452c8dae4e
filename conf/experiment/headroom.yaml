# @package _global_
# Request latency through failures, as the peak load rises, with and without spare hosts
hydra:
  sweeper:
    params:
      scenario: inference
      fleet.hosts: 48,52
      services.chat.requests_per_s: 100,105,110,115
