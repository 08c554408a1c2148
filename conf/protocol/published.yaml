# As the paper did: all rows are scaled together, and choices may look at test error
equal_evaluations: false
controls: null
model: {}
optimizer: {}
