# Real: 1,030 concrete strengths at several ages
about: UCI Concrete Compressive Strength (I-Cheng Yeh, CC BY 4.0)
path: concrete.csv
target: Strength
inputs: [Cement, Slag, Fly ash, Water, SP, Coarse aggregate, Fine aggregate, Age]
units:
  {Cement: kg/m³, Slag: kg/m³, Fly ash: kg/m³, Water: kg/m³, SP: kg/m³, Coarse aggregate: kg/m³,
   Fine aggregate: kg/m³, Age: days, Strength: MPa}
