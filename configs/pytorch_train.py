"""A PyTorch loop with argparse options, on generated data. `sweep` reads the metrics from its output."""

import argparse

import torch

parser = argparse.ArgumentParser()
parser.add_argument("--hidden", type=int, default=64)
parser.add_argument("--lr", type=float, default=0.01)
parser.add_argument("--epochs", type=int, default=5)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

torch.manual_seed(args.seed)
x = torch.randn(5000, 8)
y = (x[:, 0] * x[:, 1] + x[:, 2].sin() > 0).long()
model = torch.nn.Sequential(torch.nn.Linear(8, args.hidden), torch.nn.ReLU(), torch.nn.Linear(args.hidden, 2))
optimizer = torch.optim.Adam(model.parameters(), lr=args.lr)
print(f"Training with {vars(args)}")

for epoch in range(args.epochs):
    losses = []
    for batch in torch.randperm(4000).split(64):
        loss = torch.nn.functional.cross_entropy(model(x[batch]), y[batch])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        losses.append(loss.item())
    with torch.no_grad():
        accuracy = (model(x[4000:]).argmax(1) == y[4000:]).float().mean().item()
    print(f"Epoch [{epoch + 1}/{args.epochs}], Train Loss: {sum(losses) / len(losses):.4f}, Val Acc: {accuracy:.4f}")
