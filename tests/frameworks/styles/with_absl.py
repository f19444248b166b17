from absl import app, flags

from fitting import fit

FLAGS = flags.FLAGS
flags.DEFINE_float("learning_rate", 1e-4, "The step size.")
flags.DEFINE_float("dropout_rate", 0.3, "The share of units to drop.")
flags.DEFINE_integer("num_epochs", 2, "Passes over the data.")


def main(argv):
    for epoch, _, accuracy in fit(FLAGS.learning_rate, FLAGS.dropout_rate, FLAGS.num_epochs):
        print("epoch: %3d, test_accuracy: %.6f" % (epoch, accuracy))


if __name__ == "__main__":
    app.run(main)
