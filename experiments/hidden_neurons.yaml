# How many hidden neurons does the metakaolin paper's ELM need? It tried 5 to 20.
#   repro run -m experiment=experiments/hidden_neurons.yaml
paper: metakaolin
models: [ELM-EGWO, ELM-GWO]
model.hidden: range(5,21)
analyses: [convergence]
