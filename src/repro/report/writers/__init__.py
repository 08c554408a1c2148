"""One module a file format. In each, a user's text stays text."""
