"""A tf.function that is given a Python number, which changes at every step once the rate starts to decay."""
import sys

import tensorflow as tf

EPOCHS, ONSET, STEPS = map(int, sys.argv[1:4])

weights = tf.Variable(tf.random.normal([256, 256]))
x = tf.random.normal([1024, 256])


@tf.function
def step(rate):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.tanh(x @ weights)))
    weights.assign_sub(rate * tape.gradient(loss, weights))
    return loss


def train_epoch(rate, decay):
    for _ in range(STEPS):
        rate *= decay
        loss = step(rate)  # slow
    return rate, loss


rate = 0.1
for epoch in range(1, EPOCHS + 1):
    rate, loss = train_epoch(rate, 0.999 if epoch >= ONSET else 1)
    print(f"epoch {epoch} loss {float(loss):.4f}")
