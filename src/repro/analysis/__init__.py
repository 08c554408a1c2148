"""Pure functions from a run's fits to frames."""
