"""What the hosts depend on: power, cooling, switches and checkpoint storage."""
