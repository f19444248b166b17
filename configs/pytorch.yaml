program: pytorch_train.py
preload: [torch, torch._dynamo]  # the first optimiser imports the second
metric: {name: val_acc, goal: maximize}
parameters:
  hidden: [16, 64]
  lr: [0.003, 0.01, 0.03]
