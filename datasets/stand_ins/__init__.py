"""One generator a paper: each turns a NumPy random generator into a table."""
