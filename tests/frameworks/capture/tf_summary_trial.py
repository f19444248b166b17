import tensorflow as tf

from settings import args, loss_at


@tf.function
def train_step(step):
    tf.summary.scalar("in_graph", 1.0, step=step)


train_writer = tf.summary.create_file_writer("runs/train")
test_writer = tf.summary.create_file_writer("runs/test")
for epoch in range(args.epochs):
    with train_writer.as_default():
        train_step(tf.constant(epoch, tf.int64))
        tf.summary.scalar("accuracy", tf.constant(0.75), step=epoch)
    with test_writer.as_default(step=epoch):
        tf.summary.scalar("accuracy", 0.5)
        with tf.name_scope("val"):
            tf.summary.scalar("loss", loss_at(epoch))
    tf.summary.scalar("without_a_writer", 1, step=epoch)
