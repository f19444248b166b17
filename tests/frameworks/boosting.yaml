program: boosting_trial.py
inject: globals
cwd: trial
jobs: 2
parameters:
  library: [xgboost, lightgbm]
