# Every row is tested once for each seed
kind: kfold
folds: 5
