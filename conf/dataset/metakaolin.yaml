# Synthetic stand-in: 361 rows with the metakaolin paper's statistics
about: generated from the statistics in Bardhan et al. 2024
path: metakaolin_synthetic.csv
target: CS
inputs: [M, MK/B, W/B, SP, B/S]
units: {MK/B: "%", SP: "%", CS: MPa}
