# Does a larger swarm help the metakaolin paper's hybrids? It used 50 agents.
#   repro run -m experiment=experiments/swarm_size.yaml
paper: metakaolin
cases: [C3]
optimizer.population: 10,25,50,100
analyses: [convergence]
