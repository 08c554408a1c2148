"""Plan trials, run them, and keep their results in a run folder."""
