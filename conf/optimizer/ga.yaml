survivors: merge  # merge: the best of parents and offspring; elite: the elite and all offspring
elite_share: 0.05  # with elite: share of the population kept unchanged
crossover_share: 0.7  # children a generation, as a share of the population
mutant_share: 0.3  # with merge: mutants a generation; with elite they fill the places left
selection: boltzmann  # boltzmann, rank or random
crossover: blend  # blend, uniform or single_point
gamma: 0.4  # with blend: how far a child may lie beyond its parents
mutation: gauss  # gauss: perturb a parent; fresh: a new random point
mutation_rate: 0.1  # with gauss: share of the coordinates changed, at least one
sigma: 0.1  # with gauss: standard deviation of the change
sigma_scale: width  # sigma is times the box's width, that shrinking to 0, or absolute
