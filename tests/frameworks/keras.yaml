program: keras_trial.py
inject: globals
preload: [tensorflow, keras]
cwd: trial
metric: val_loss
jobs: 2
parameters:
  style: [bar, lines, callback]
