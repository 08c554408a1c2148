# Gradient-boosted trees
trees: 300
depth: 4
leaf: 5
shrinkage: 0.05
