mutants: null  # mutants of the best point an iteration; null: 5% of the population, at least 1
mutation_rate: 0.001  # share of the coordinates that a mutant changes, at least one
