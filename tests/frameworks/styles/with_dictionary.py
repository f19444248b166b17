from fitting import fit

config = {"optimizer": {"lr": 1e-4}, "dropout": 0.3, "epochs": 2}
for epoch, loss, _ in fit(config["optimizer"]["lr"], config["dropout"], config["epochs"]):
    print(f"Epoch {epoch}: val_loss = {loss:.6f}")
