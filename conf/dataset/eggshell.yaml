# Synthetic stand-in: the eggshell paper's 16 mixes at 6 ages
about: generated from the mixes and statistics in Tosee et al. 2021
path: eggshell_synthetic.csv
target: Strength
inputs: [ESP, Cement, Age, Slump]
units: {ESP: kg/m³, Cement: kg/m³, Age: days, Slump: cm, Strength: MPa}
