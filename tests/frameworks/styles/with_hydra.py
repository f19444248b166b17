import logging

import hydra
from omegaconf import DictConfig

from fitting import fit

log = logging.getLogger(__name__)


@hydra.main(version_base=None, config_path="conf", config_name="config")
def main(cfg: DictConfig) -> None:
    for epoch, loss, _ in fit(cfg.optimizer.lr, cfg.model.dropout, cfg.epochs):
        log.info(f"Epoch {epoch}: val_loss={loss:.6f}")


if __name__ == "__main__":
    main()
