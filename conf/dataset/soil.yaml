# Synthetic stand-in: 688 rows with the soil paper's statistics
about: generated from the statistics in Bardhan et al. 2022
path: soil_synthetic.csv
target: Cc
inputs: [D, Gs, BD, DD, WC, G, CS, MS, FS, MC, LL, PL, FSI]
category: Soil type
units:
  {D: m, BD: g/cm³, DD: g/cm³, WC: "%", G: "%", CS: "%", MS: "%", FS: "%", MC: "%", LL: "%",
   PL: "%", FSI: "%"}
