metric: {name: val/loss, goal: minimize}
parameters:
  lr: {values: [0.1, 0]}
  epochs: {values: [4, 1000000]}
zip: [[lr, epochs]]
early_terminate: {type: patience, patience: 2}
cwd: trial
env: {HF_HUB_OFFLINE: 1, WANDB_ERROR_REPORTING: 'false', MLFLOW_DISABLE_TELEMETRY: 'true'}
