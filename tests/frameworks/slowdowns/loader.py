"""A PyTorch data loader whose workers get slow shards from some epoch on."""
import sys
import time

import torch

EPOCHS, ONSET, MILLISECONDS = map(int, sys.argv[1:4])


def read_shard(is_remote):
    if is_remote:
        time.sleep(MILLISECONDS / 1000)  # slow
    return torch.randn(32)


class Shards(torch.utils.data.Dataset):
    epoch = 0

    def __len__(self):
        return 256

    def __getitem__(self, index):
        return read_shard(self.epoch >= ONSET)


shards = Shards()
loader = torch.utils.data.DataLoader(shards, batch_size=8, num_workers=2)
model = torch.nn.Sequential(torch.nn.Linear(32, 256), torch.nn.Linear(256, 256), torch.nn.Linear(256, 1))
optimizer = torch.optim.Adam(model.parameters())
for shards.epoch in range(1, EPOCHS + 1):
    for batch in loader:
        loss = model(batch).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"epoch {shards.epoch} loss {loss.item():.4f}")
