from dataclasses import dataclass

from fitting import fit


@dataclass(frozen=True)
class Config:
    lr: float = 1e-4
    dropout: float = 0.3
    epochs: int = 2


def main():
    config = Config()
    for epoch, loss, _ in fit(config.lr, config.dropout, config.epochs):
        print(f"Epoch {epoch} | val_loss {loss:.6f}")


if __name__ == "__main__":
    main()
