import click

from fitting import fit


@click.group()
def cli():
    pass


@cli.command()
def download():
    pass


@cli.command()
@click.option("--learning-rate", default=1e-4, help="The step size.")
@click.option("--dropout", default=0.3)
@click.option("--epochs", default=2)
@click.option("--verbose/--quiet", default=False)
def train(learning_rate, dropout, epochs, verbose):
    for epoch, loss, accuracy in fit(learning_rate, dropout, epochs):
        click.echo(f"epoch {epoch}/{epochs} loss={loss:.6f} val_acc={accuracy:.6f}")


if __name__ == "__main__":
    cli()
