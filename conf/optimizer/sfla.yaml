memeplexes: 3  # groups that the population is dealt into
parents: null  # frogs drawn for each step; null: 30% of a memeplex, at least 2
offspring: 3  # leaps among each set of parents
steps: 5  # sets of parents a memeplex draws between shuffles
