import wandb

from settings import args, loss_at

wandb.login()
wandb.init(project="demo", config=vars(args))
for epoch in range(args.epochs):
    for batch in range(3):
        wandb.log({"train": {"loss": loss_at(epoch) + batch}})
    print(f"Epoch {epoch + 1}: val/loss: {loss_at(epoch):.2f}, accuracy: 0.5")
    wandb.log({"val/loss": loss_at(epoch), "note": "text"})
wandb.run.summary["test/score"] = 0.123456789
wandb.finish()
