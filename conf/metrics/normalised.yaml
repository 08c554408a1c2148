# Seven indices of a target scaled to [0, 1]
names: [AdjR2, NS, PFI, CC2, RMSE, RSR, VAF]
scale: normalised
