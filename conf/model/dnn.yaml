# Deep ReLU network trained by Adam
layers: [10, 10, 10, 10]
epochs: 500
batch: 32
learning_rate: 0.001
