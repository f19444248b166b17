program: with_wandb.py
project: demo
method: grid
metric:
  name: val/acc
  goal: maximize
parameters:
  optimizer:
    parameters:
      lr:
        values: [1e-5, 0.1]
  dropout:
    value: 0.25
