#!/bin/sh
# A trial needs no Python: gradient descent on (x - 3)^2, with the learning rate as its argument.
awk -v rate="$1" 'BEGIN {
  for (epoch = 1; epoch <= 10; epoch++) {
    x -= rate * 2 * (x - 3)
    printf "@sweep {\"epoch\": %d, \"loss\": %g}\n", epoch, (x - 3) ^ 2
    fflush()
  }
}'
