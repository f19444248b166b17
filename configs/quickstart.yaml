# Units against dropout on Fashion-MNIST: twelve small networks.
name: quickstart
program: sweep-worker
metric: {name: val_accuracy, goal: maximize}
jobs: 2
parameters:
  units: [32, 64, 128, 256]
  dropout: {min: 0.0, max: 0.4, step: 0.2}
  layers: 2
  epochs: 5
  data: fashion-mnist
  train_size: 10000
  validation_size: 2000
