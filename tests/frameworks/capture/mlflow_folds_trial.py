import mlflow

mlflow.set_tracking_uri("file:mlruns")
for loss in ("1.0", "2.0", "3.0"):
    with mlflow.start_run():
        mlflow.log_metric("val/loss", 9, step=0)
        mlflow.log_metric("val/loss", loss, step=1)
