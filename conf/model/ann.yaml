# Tanh network trained by Levenberg-Marquardt; takes an optimizer
hidden: [4, 3]  # neurons in each hidden layer
alpha: 1.0e-2  # ridge term on all weights
bound: 1.0  # starting weights lie within plus and minus this
refinements: 100  # Levenberg-Marquardt steps
