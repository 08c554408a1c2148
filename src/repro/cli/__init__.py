"""Subcommands and console output. The only package that prints or exits."""
