# Real, downloaded: 709 strengths of 159 mortars and concretes
about: BOxCrete, from the GitHub repository facebookresearch/SustainableConcrete (MIT licence)
path: boxcrete.csv
download:
  url: https://raw.githubusercontent.com/facebookresearch/SustainableConcrete/766127666a1bcb55efcfa4e0f63719009a32db93/data/boxcrete_data.csv
  checksum: a0b16dfe064068e6d13195805d942a86e8999a7e5ef715b3be8230b1228f8770
target: Strength (Mean)
# Strength1 to Strength3 and their SD leak the target, which is their mean.
inputs:
  [Cement (kg/m3), Fly Ash (kg/m3), Slag (kg/m3), Water (kg/m3), HRWR (kg/m3),
   Fine Aggregate (kg/m3), Coarse Aggregates (kg/m3), Material Source, Temp (C), Time]
group: Mix Name
units: {Time: days, Strength (Mean): psi}
