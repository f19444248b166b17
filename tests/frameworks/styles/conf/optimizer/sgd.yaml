lr: 1e-4
momentum: 0.9
