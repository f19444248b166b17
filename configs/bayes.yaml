# The 625 points of pycharm-loop.yaml, searched in 50 trials.
program: sweep-worker
method: bayes
run_cap: 50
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
