"""From a log of outages to the faults, repairs and regimes of a scenario."""
