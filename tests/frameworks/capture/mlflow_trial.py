import mlflow

from settings import args, loss_at

mlflow.set_tracking_uri("file:mlruns")
with mlflow.start_run():
    for epoch in range(args.epochs):
        mlflow.log_metrics({"train/loss": 2 * loss_at(epoch), "rate": args.lr}, step=10 * epoch)
        mlflow.log_metric("val/loss", loss_at(epoch), step=10 * epoch)
