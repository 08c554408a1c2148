elite_share: 0.2  # share of the old habitats kept in each iteration
mutation_rate: 0.1  # chance that a coordinate mutates
