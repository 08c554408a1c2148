# k nearest neighbours, Euclidean and unweighted
neighbours: 5
