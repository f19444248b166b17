# Four nested for loops as one file: 625 networks of three layers, ten epochs each.
name: pycharm-loop
program: sweep-worker
metric: {name: val_accuracy, goal: maximize}
jobs: 2
parameters:
  units1: [32, 64, 128, 256, 512]
  units2: [32, 64, 128, 256, 512]
  units3: [32, 64, 128, 256, 512]
  dropout: {min: 0.1, max: 0.5, step: 0.1}
  epochs: 10
  data: fashion-mnist
  train_size: 7228
  validation_size: 433
