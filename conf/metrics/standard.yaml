# Efficiency, errors in the target's units, and squared correlation
names: [NS, RMSE, MAE, MAPE, R2]
scale: original
