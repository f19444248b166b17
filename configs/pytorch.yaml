program: pytorch_train.py
preload: [torch, torch._dynamo]  # creating an optimiser imports torch._dynamo, which is slow
metric: {name: val_acc, goal: maximize}
parameters:
  hidden: [16, 64]
  lr: [0.003, 0.01, 0.03]
