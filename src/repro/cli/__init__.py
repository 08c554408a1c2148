"""The terminal: one parser, and one printer for each result. Only this package prints or exits."""
