weight: 0.5  # F, the scale of the difference between two agents
crossover_rate: 0.9  # CR, the chance that a coordinate comes from the mutant
