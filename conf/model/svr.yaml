# RBF support vector regression; takes an optimizer
solver_steps: 100000  # libsvm stops here
# Without an optimizer:
C: 1.0
epsilon: 0.1
gamma: null  # 1 / (inputs x their variance)
# With one:
space: log  # log: the ranges below; unit: 1 / C, epsilon and gamma in [0, 1]
C_range: [0.1, 100.0]
epsilon_range: [0.001, 0.3]
gamma_range: [0.01, 10.0]
fitness: validation  # or training
folds: 5
