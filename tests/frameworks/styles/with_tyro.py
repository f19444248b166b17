from dataclasses import dataclass, field

import tyro

from fitting import fit


@dataclass
class Optimizer:
    learning_rate: float = 1e-4


@dataclass
class Args:
    optimizer: Optimizer = field(default_factory=Optimizer)
    dropout: float = 0.3
    num_epochs: int = 2
    cuda: bool = False


if __name__ == "__main__":
    args = tyro.cli(Args)
    for epoch, loss, _ in fit(args.optimizer.learning_rate, args.dropout, args.num_epochs):
        print(f"epoch={epoch} val_loss={loss:.6f}")
