# Real: 103 concrete mixes; the flyash paper's own table
about: UCI Concrete Slump Test (I-Cheng Yeh, CC BY 4.0)
path: slump.csv
target: Compressive Strength (28-day)(Mpa)
inputs: [Cement, Slag, Fly ash, Water, SP, Coarse Aggr., Fine Aggr.]
units:
  {Cement: kg/m³, Slag: kg/m³, Fly ash: kg/m³, Water: kg/m³, SP: kg/m³, Coarse Aggr.: kg/m³,
   Fine Aggr.: kg/m³, Compressive Strength (28-day)(Mpa): MPa}
