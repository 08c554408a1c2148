{}  # no options of its own
