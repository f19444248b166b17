from dataclasses import dataclass, field

import torch
from transformers import HfArgumentParser, Trainer, TrainingArguments

from fitting import record


@dataclass
class ModelArguments:
    dropout: float = field(default=0.3, metadata={"help": "The share of inputs to drop."})


class Model(torch.nn.Module):
    def __init__(self, share):
        super().__init__()
        torch.manual_seed(0)
        self.layers = torch.nn.Sequential(torch.nn.Dropout(share), torch.nn.Linear(4, 1))

    def forward(self, x, labels):
        return {"loss": (self.layers(x).squeeze(1) - labels).square().mean()}


model_args, training_args = HfArgumentParser((ModelArguments, TrainingArguments)).parse_args_into_dataclasses()
record(lr=training_args.learning_rate, dropout=model_args.dropout)
data = [{"x": torch.full((4,), i / 16), "labels": i / 4} for i in range(16)]
trainer = Trainer(model=Model(model_args.dropout), args=training_args, train_dataset=data, eval_dataset=data)
if training_args.do_train:
    trainer.train()
