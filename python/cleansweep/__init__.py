"""Optional helpers for scripts that run under cleansweep. A script that uses them also runs outside a sweep.

    import cleansweep

    settings = cleansweep.params(units=64, lr=0.001)
    cleansweep.report(epoch=1, val_loss=0.41)
"""

# Every trial that uses a helper pays for these imports, so the modules import slow libraries only when called.
# Imports within the package are relative, because `sweep` also loads its built-in copy under other names.
from ._callbacks import keras_callback, lightning_callback
from ._reporting import params, report, seed, trial_dir
from ._results import epochs, results

__all__ = ["params", "seed", "trial_dir", "report", "keras_callback", "lightning_callback", "results", "epochs"]
