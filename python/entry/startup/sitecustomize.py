"""Runs when a trial's Python starts. It hooks the imports of local files, and each library as it is imported.

Every Python process of a trial pays for this file, so it imports nothing that Python has not loaded already.
It must also be harmless in a Python 3 that is too old for the hooks.
"""

import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))

# Each is a module, its library's name in `capture`, and the function in ../../cleansweep/_capture that hooks it.
_SETTINGS_HOOKS = [
    ("wandb", "wandb", "hook_wandb_config"),
    ("yaml", "yaml", "hook_settings_reader"),
    ("tomllib", "tomllib", "hook_settings_reader"),
]
_CAPTURE_HOOKS = [
    ("wandb", "wandb", "hook_wandb"),
    ("torch.utils.tensorboard", "tensorboard", "hook_summary_writer"),
    ("tensorboardX", "tensorboard", "hook_summary_writer"),
    ("tensorboard.plugins.scalar.summary_v2", "tensorboard", "hook_tf_summary"),
    ("tensorflow.python.ops.summary_ops_v2", "tensorboard", "hook_tf_writers"),
    ("mlflow", "mlflow", "hook_mlflow"),
    ("keras", "keras", "hook_keras"),
    ("tf_keras", "keras", "hook_keras"),
    ("lightning.pytorch", "lightning", "hook_lightning"),
    ("pytorch_lightning", "lightning", "hook_lightning"),
    ("transformers.trainer_callback", "transformers", "hook_transformers"),
]


def _import_builtin(module: str) -> object:
    """Returns None if the sweep's folder is gone."""
    package = sys.modules.setdefault("__cleansweep__", type(sys)("__cleansweep__"))
    package.__path__ = [os.path.abspath(os.path.join(_FOLDER, "..", "..", "cleansweep"))]
    try:
        __import__("__cleansweep__." + module)
    except ImportError:
        return None
    return sys.modules["__cleansweep__." + module]


def _hook(module: object, hooks: "list[tuple[str, str, str]]") -> None:
    capture = _import_builtin("_capture")
    for _, library, function in hooks if capture else []:
        getattr(capture, "attach")(module, library, function)


class _HookingLoader:
    """Stands in for a module's loader until the module runs, and then hooks the module."""

    def __init__(self, loader: object, hooks: "list[tuple[str, str, str]]") -> None:
        self._loader = loader
        self._hooks = hooks

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: object) -> None:
        setattr(module, "__loader__", self._loader)
        getattr(module, "__spec__").loader = self._loader
        getattr(self._loader, "exec_module")(module)
        _hook(module, self._hooks)


class _Finder:
    """Lets the other finders find a library, and wraps the loader that they give."""

    def __init__(self, hooks: "list[tuple[str, str, str]]") -> None:
        self._hooks = hooks
        self._finding = {hook[0]: False for hook in hooks}  # other libraries' finders ask all the finders again

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if self._finding.get(name, True):
            return None
        self._finding[name] = True
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (getattr(each, "find_spec")(name, path, target) for each in finders)), None)
        finally:
            self._finding[name] = False
        # A folder of results, such as wandb/, is found too. It has no location.
        if spec is not None and spec.has_location and hasattr(spec.loader, "exec_module"):
            spec.loader = _HookingLoader(spec.loader, [hook for hook in self._hooks if hook[0] == name])
        return spec


def _run_next_sitecustomize() -> None:
    """Imports the `sitecustomize` that Python would have run without this one, if there is one."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this_module)


_libraries = os.environ.get("SWEEP_CAPTURE", "").split(",")
if sys.version_info >= (3, 7):
    # Our bytecode goes into the sweep's folder, and compiling would be half of this file's cost.
    _users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    _imports = _import_builtin("_trial.imports")
    sys.dont_write_bytecode = _users_choice
    if _imports:
        getattr(_imports, "start_through_launcher")(os.path.join(os.path.dirname(_FOLDER), "launch.py"))
        getattr(_imports, "install")()
    _finder = _Finder(_SETTINGS_HOOKS + [hook for hook in _CAPTURE_HOOKS if hook[1] in _libraries])
    sys.meta_path.insert(0, _finder)  # type: ignore[arg-type]
    if os.environ.get("SWEEP_OPERATIONS"):
        getattr(_import_builtin("_trial.operations"), "install")()
_run_next_sitecustomize()
