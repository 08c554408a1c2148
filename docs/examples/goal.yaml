require: {fc: {at_least: 40}}
fix: {Age: 28}
minimise:
  cost: {Cement: 0.13, Slag: 0.10, Fly ash: 0.05, Water: 0.001, SP: 2.5,
         Coarse aggregate: 0.015, Fine aggregate: 0.012}
