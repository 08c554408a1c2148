# Long short-term memory network trained by Adam
units: 10
steps: one  # one: a row is one time step; inputs: each input is one
activation: sigmoid  # or tanh
epochs: 500
batch: 32
learning_rate: 0.001
