title: ELM tuned by GWO for concrete strength
proposes: ELM-GWO
dataset: {path: mixes.xlsx, target: fc}
split: {kind: holdout, test_share: 0.2}
model:
  elm: {hidden: 15, alpha: 0}
optimizer: {population: 20, iterations: 50}
models: [ELM-GWO, MLR]
settings:
  - {name: search budget, value: 20 agents and 50 iterations, about: ELM}
claims:
  - {headline: ELM-GWO has a test RMSE of 3.05 MPa., model: ELM-GWO, subset: test, values: {RMSE: 3.05}}
  - {headline: MLR has a test RMSE of 8.73 MPa., model: MLR, subset: test, values: {RMSE: 8.73}}
  - {headline: ELM-GWO beats MLR., subset: test, quantity: RMSE, order: ELM-GWO < MLR}
