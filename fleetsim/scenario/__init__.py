"""The frozen schema of a scenario, and how files and overrides make one."""
