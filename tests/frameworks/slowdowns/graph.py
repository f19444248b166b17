"""A loop in the style of TensorFlow 1, which adds operations to its graph at every step."""
import sys

import numpy
import tensorflow.compat.v1 as tf

EPOCHS, STEPS = map(int, sys.argv[1:3])

tf.disable_eager_execution()
inputs = tf.placeholder(tf.float32, [None, 64])
weights = tf.Variable(tf.random_normal([64, 1]))
loss = tf.reduce_mean(tf.square(tf.matmul(inputs, weights)))
train = tf.train.GradientDescentOptimizer(0.01).minimize(loss)
session = tf.Session()
session.run(tf.global_variables_initializer())
batch = numpy.random.default_rng(0).normal(size=(32, 64))


def train_step():
    return session.run([train, loss], {inputs: batch})[1]


def clip_weights():
    session.run(tf.assign(weights, tf.clip_by_value(weights, -1, 1) * 0.99))  # slow


for epoch in range(1, EPOCHS + 1):
    for _ in range(STEPS):
        value = train_step()
        clip_weights()
    print(f"epoch {epoch} loss {value:.4f}")
