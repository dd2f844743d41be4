"""Scenarios, the simulated device, the read path, the runner and its results."""
