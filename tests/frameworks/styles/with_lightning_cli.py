import lightning as L
import torch
from lightning.pytorch.cli import LightningCLI

from fitting import record


class Model(L.LightningModule):
    def __init__(self, lr: float = 1e-4, dropout: float = 0.3):
        super().__init__()
        self.save_hyperparameters()
        record(lr=lr, dropout=dropout)
        self.layers = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(4, 1))

    def training_step(self, batch):
        return self.layers(batch).square().mean()

    def validation_step(self, batch):
        self.log("val_loss", self.training_step(batch))

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=self.hparams.lr)


class Data(L.LightningDataModule):
    def train_dataloader(self):
        return torch.utils.data.DataLoader(torch.ones(8, 4), batch_size=4)

    val_dataloader = train_dataloader


if __name__ == "__main__":
    # Loading from a checkpoint needs a later jsonargparse than scripts/frameworks can install.
    LightningCLI(Model, Data, seed_everything_default=0, trainer_defaults={"max_epochs": 2},
                 load_from_checkpoint_support=False)
