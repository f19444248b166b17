import os

from settings import args, loss_at

if os.environ.get("WRITER") == "tensorboardX":
    from tensorboardX import SummaryWriter
else:
    from torch.utils.tensorboard import SummaryWriter

writer = SummaryWriter(os.environ.get("RUNS", "runs"))
for epoch in range(args.epochs):
    for batch in range(3):
        writer.add_scalar("train/loss", loss_at(epoch) + batch, 3 * epoch + batch)
    writer.add_text("note", "text", epoch)
    writer.add_scalar("val/loss", loss_at(epoch), global_step=epoch)
writer.close()
