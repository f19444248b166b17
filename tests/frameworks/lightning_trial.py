import json

import cleansweep
import lightning
import torch
from lightning.pytorch.callbacks import TQDMProgressBar

style = "bar"
history = []


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.line = torch.nn.Linear(4, 1)

    def training_step(self, x):
        return (self.line(x) - x.sum(1, keepdim=True)).square().mean()

    def validation_step(self, x):
        self.log("val_loss", self.training_step(x), prog_bar=True)

    def on_train_epoch_end(self):
        history.append(self.trainer.callback_metrics["val_loss"].item())

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


data = torch.utils.data.DataLoader(torch.randn(256, 4), batch_size=16)
callbacks = [TQDMProgressBar()] + ([cleansweep.lightning_callback()] if style == "callback" else [])
lightning.Trainer(max_epochs=3, callbacks=callbacks).fit(Model(), data, data)
json.dump({"val_loss": history}, open("history.json", "w"))
