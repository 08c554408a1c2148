# R2, errors in the target's units, and squared correlation
names: [NS, RMSE, MAE, MAPE, CC2]
scale: original
