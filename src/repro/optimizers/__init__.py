"""One file an algorithm, and one driver."""
