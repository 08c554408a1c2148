# The paper's own search, or the default one
seeds: null
model: {}
optimizer: {}
