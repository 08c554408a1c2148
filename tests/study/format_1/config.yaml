name: mine
command: repro run paper=mine.yaml budget=smoke seeds=1 "analyses=[]" "figures.formats=[]"
  figures.dpi=40 jobs=1
dataset:
  about: ''
  path: mixes.csv
  target: fc
  inputs: null
  sheet: null
  encoding: null
  group: []
  missing: drop
  category: null
  units: {}
provenance: original
protocol: published
budget: smoke
split:
  kind: holdout
  test_share: 0.2
  folds: null
  column: null
  grouped: false
preprocess:
  interval: 0..1
  components: null
cosine:
  normalise: true
cases:
  all:
    inputs: null
    top: null
    at_least: null
models:
  ELM-GWO:
    family: elm
    settings:
      hidden: 3
      alpha: 0.0001
      bound: 1.0
      folds: 5
    optimizer: gwo
    search:
      population: 8
      iterations: 3
      evaluations: null
  GP:
    family: gp
    settings:
      tuning_rows: 60
    optimizer: null
    search: {}
  LSTM:
    family: lstm
    settings:
      units: 2
      steps: one
      activation: sigmoid
      epochs: 5
      batch: 32
      learning_rate: 0.001
    optimizer: null
    search: {}
  KNN:
    family: knn
    settings:
      neighbours: 5
    optimizer: null
    search: {}
left_out: {}
selection: null
selector: null
metrics:
  names:
  - NS
  - RMSE
  - MAE
  - MAPE
  - R2
  scale: original
  subsets:
  - train
  - test
  skip_zeros: false
analyses: []
profiles: []
figures:
  dpi: 40
  formats: []
  width: 7.2
seeds: 1
seed: 0
jobs: 1
backend:
  name: local
  address: null
data_departure: null
departures:
- the search budget
paper:
  title: mine
  claims:
  - subset: test
    quantity: RMSE
    order: GP best
  models:
  - ELM-GWO
  - GP
  - LSTM
  - KNN
  cases:
  - all
  columns:
  - w/c
  - Sand
  - Type
  - Age
  - fc
  metrics:
    names:
    - NS
    - RMSE
    - MAE
    - MAPE
    - R2
