import lightning
import torch
from lightning.pytorch.callbacks import RichProgressBar
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger

from settings import args


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)

    def loss(self, x):
        return (self.layer(x)[:, 0] - x.sum(axis=1)).square().mean()

    def training_step(self, x, index):
        loss = self.loss(x)
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def validation_step(self, x, index):
        self.log("val/loss", self.loss(x), prog_bar=True)

    def test_step(self, x, index):
        self.log("val/loss", self.loss(-x) + 5)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), args.lr)


lightning.seed_everything(0)
data = torch.utils.data.DataLoader(torch.rand(32, 2), batch_size=8)
trainer = lightning.Trainer(max_epochs=args.epochs, log_every_n_steps=2, callbacks=[RichProgressBar()],
                            logger=[CSVLogger("csv"), TensorBoardLogger("runs")], enable_checkpointing=False)
model = Model()
trainer.fit(model, data, data)
trainer.test(model, data)
