# Extreme learning machine; takes an optimizer
hidden: 20  # or a list to choose from on validation rows
alpha: 1.0e-4  # ridge term on the output weights; 0 gives the pseudo-inverse
bound: 1.0  # input weights and biases lie within plus and minus this
folds: 5  # for the choice of hidden
