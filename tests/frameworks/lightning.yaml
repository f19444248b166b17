program: lightning_trial.py
inject: globals
cwd: trial
metric: val_loss
jobs: 2
parameters:
  style: [bar, callback]
