import wandb

from fitting import fit

with wandb.init(project="demo", config={"optimizer": {"lr": 1e-4, "name": "sgd"}, "dropout": 0.3, "epochs": 2}) as run:
    config = run.config
    assert config.optimizer["name"] == "sgd"
    for epoch, loss, accuracy in fit(config.optimizer["lr"], config.dropout, config.epochs):
        run.log({"epoch": epoch, "train/loss": loss, "val/acc": accuracy})
