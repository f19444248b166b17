command: sh descent.sh ${rate}
metric: loss
parameters:
  rate: [0.01, 0.1, 0.3, 0.9]
