import argparse

from fitting import fit

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=1e-4)
parser.add_argument("--dropout", type=float, default=0.3)
parser.add_argument("--epochs", type=int, default=2)
parser.add_argument("--no-cuda", action="store_true")
args = parser.parse_args()
for epoch, loss, accuracy in fit(args.lr, args.dropout, args.epochs):
    print("Epoch {}: Train Loss: {:.6f} Val Acc: {:.6f}".format(epoch, loss, accuracy))
