# Errors relative to the observed values
names: [NS, RMSE, MAPE, erMax, a20, ratio_mean, ratio_COV]
scale: original
