from typing import Annotated

import typer

from fitting import fit


def main(learning_rate: Annotated[float, typer.Option(help="The step size.")] = 1e-4,
         dropout: float = typer.Option(0.3, "--drop"), epochs: int = 2, shuffle: bool = True):
    for epoch, loss, _ in fit(learning_rate, dropout, epochs):
        print("Epoch", epoch, "val_loss:", loss)


if __name__ == "__main__":
    typer.run(main)
