import logging

import fire

from fitting import fit


def train(lr=1e-4, dropout=0.3, epochs=2):
    logging.basicConfig(level=logging.INFO)
    for epoch, loss, _ in fit(lr, dropout, epochs):
        logging.info("epoch %d, valid loss %.6f", epoch, loss)


if __name__ == "__main__":
    fire.Fire(train)
