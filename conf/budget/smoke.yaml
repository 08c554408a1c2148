# The same files from a tiny search, in seconds; never a result
seeds: 2
model:
  ann: {refinements: 3}
  dnn: {epochs: 5}
  lstm: {epochs: 5}
  gp: {tuning_rows: 60}
  gb: {trees: 20}
optimizer: {population: 8, iterations: 3}
