from fitting import fit


def train(lr=0.01, dropout=0.3, epochs=2):
    for epoch, loss, _ in fit(lr, dropout, epochs):
        print(f"Epoch {epoch}: val_loss = {loss:.6f}")


train(1e-4)
