# A new random test set for each seed
kind: holdout
test_share: 0.2
