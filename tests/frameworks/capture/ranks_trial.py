import torch
from torch.utils.tensorboard import SummaryWriter


def train(rank):
    torch.distributed.init_process_group("gloo", init_method="tcp://127.0.0.1:29500", rank=rank, world_size=2)
    writer = SummaryWriter(f"runs/{rank}")
    for step in range(3):
        writer.add_scalar("val/loss", 10 * rank + step, step)
        writer.add_scalar(f"rank{rank}", 1, step)
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.spawn(train, nprocs=2)
