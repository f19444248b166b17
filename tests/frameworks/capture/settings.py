"""The flags that all these scripts take. With --lr=0 nothing is learnt, so `patience` prunes the trial."""

import argparse
import os

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float)
parser.add_argument("--epochs", type=int)
args = parser.parse_args()
folder = os.environ["SWEEP_TRIAL_DIR"]


def loss_at(epoch):
    return 1 / (3 + args.lr * epoch)
