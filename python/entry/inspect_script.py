"""Usage: inspect_script.py check|draft QUESTION_JSON. Prints the answer as JSON. See README.md in this folder."""

import importlib
import json
import os
import sys
import types


def _import_builtin(module: str) -> types.ModuleType:
    package = sys.modules.setdefault("__cleansweep__", types.ModuleType("__cleansweep__"))
    package.__path__ = [os.path.abspath(os.path.join(__file__, "..", "..", "cleansweep"))]
    return importlib.import_module(f"__cleansweep__.{module}")


if __name__ == "__main__":
    tool, question = sys.argv[1], json.loads(sys.argv[2])
    print(json.dumps(_import_builtin(f"_inspect.{tool}").answer(question)))
