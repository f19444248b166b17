import torch
import transformers

from settings import args


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)

    def forward(self, x, labels):
        return {"loss": (self.layer(x)[:, 0] - labels).square().mean()}


transformers.set_seed(0)
data = [{"x": x, "labels": x.sum()} for x in torch.rand(64, 2)]
settings = transformers.TrainingArguments(
    "out", learning_rate=args.lr, max_steps=2 * args.epochs, per_device_train_batch_size=2, eval_strategy="steps",
    eval_steps=2, logging_steps=1, save_strategy="no", report_to=["tensorboard"], use_cpu=True)
trainer = transformers.Trainer(Model(), settings, train_dataset=data, eval_dataset=data)
trainer.train()
trainer.save_state()
trainer.evaluate([{"x": row["x"], "labels": -row["labels"]} for row in data])
