# The loops of keras_loop.py as a sweep, with the script unchanged: each trial runs one iteration of each.
program: keras_loop.py
inject: globals
preload: [tensorflow, keras]
cwd: trial  # the script saves every model under one name
metric: {name: val_accuracy, goal: maximize}
jobs: 2
parameters:
  units1: [32, 64, 128, 256, 512]
  units2: [32, 64, 128, 256, 512]
  units3: [32, 64, 128, 256, 512]
  dropout: {min: 0.1, max: 0.5, step: 0.1}
  EPOCHS: 10
