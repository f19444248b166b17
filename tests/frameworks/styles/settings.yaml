model:
  dropout: 0.3  # of the hidden layer
training:
  lr: 0.0001
  epochs: 2
