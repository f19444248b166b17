import constants
from constants import DROPOUT
from fitting import fit

for epoch, loss, _ in fit(constants.LR, DROPOUT, constants.EPOCHS):
    print(f"Epoch {epoch}: val_loss = {loss:.6f}")
