from pathlib import Path

import yaml

from fitting import fit

config = yaml.safe_load((Path(__file__).parent / "settings.yaml").read_text())
for epoch, _, accuracy in fit(config["training"]["lr"], config["model"]["dropout"], config["training"]["epochs"]):
    print(f"Epoch [{epoch}/{config['training']['epochs']}] validation accuracy: {100 * accuracy:.4f}%")
