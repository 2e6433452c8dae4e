"""The repair workflow, with its technicians and parts."""
