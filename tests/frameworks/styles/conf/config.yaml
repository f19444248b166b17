defaults:
  - optimizer: sgd
  - _self_

epochs: 2
model:
  dropout: 0.3
anything: start
