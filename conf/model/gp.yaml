# Gaussian process with a length scale for each input
tuning_rows: 600  # the kernel is learned on at most this many rows
