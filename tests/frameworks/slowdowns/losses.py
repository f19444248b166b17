"""A PyTorch loop that keeps its losses with their graphs, and averages them all at every step."""
import sys

import torch

EPOCHS, STEPS = map(int, sys.argv[1:3])

model = torch.nn.Sequential(torch.nn.Linear(32, 128), torch.nn.ReLU(), torch.nn.Linear(128, 1))
optimizer = torch.optim.SGD(model.parameters(), 0.01)
x = torch.randn(256, 32)
y = x[:, :1] ** 2


def running_mean(losses):
    return sum(losses) / len(losses)  # slow


def main():
    losses = []
    total = 0
    for epoch in range(1, EPOCHS + 1):
        for _ in range(STEPS):
            loss = torch.nn.functional.mse_loss(model(x), y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss)
            total = total + loss
            mean = running_mean(losses)
        print(f"epoch {epoch} loss {mean.item():.4f}")


main()
