"""Installs the wheel into a fresh environment of this Python, and uses it as a researcher would.

scripts/try-wheel runs a copy of this file, with the wheel and a fake NVML beside it.
"""

import json
import platform
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

KIT = Path(__file__).resolve().parent
(WHEEL,) = KIT.glob("*.whl")
SCRATCH = tempfile.TemporaryDirectory()
ENVIRONMENT = Path(SCRATCH.name) / "an environment"
BIN = ENVIRONMENT / "bin"

HELPER_SCRIPT = """
import cleansweep

x = cleansweep.params(x=0)["x"]
(cleansweep.trial_dir() / "seed").write_text(str(cleansweep.seed()))
cleansweep.report(epoch=1, score=x * 10, installed=int("site-packages" in cleansweep.__file__))
"""

FUNCTION_SCRIPT = """
import json
import os
import cleansweep

OFFSET = 3

def train(x):
    return {"loss": (x - OFFSET) ** 2, "pid": os.getpid()}

result = cleansweep.run(train, {"x": [1, 3, 4]}, metric="loss", goal="minimize")
pids = {trial.metrics["pid"] for trial in result.trials} - {os.getpid()}
with open("result.json", "w") as file:
    json.dump([result.best.params, result.best.objective, len(pids)], file)
"""


def setUpModule():
    print("Python", platform.python_version(), "on", *platform.libc_ver(), flush=True)
    # No index is needed, because pip and cloudpickle come from this Python.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", ENVIRONMENT], check=True)
    subprocess.run([BIN / "python", "-m", "pip", "install", "--quiet", "--no-index", "--no-cache-dir", WHEEL],
                   check=True)


def tearDownModule():
    SCRATCH.cleanup()


class Wheel(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))

    def output_of(self, *command, **variables):
        """Runs a command with the environment's bin/ not on PATH."""
        variables = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), **variables}
        done = subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8",
                              timeout=120)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def sweep(self, *arguments, **variables):
        return self.output_of(BIN / "sweep", *arguments, **variables)

    def run_sweep(self, settings, **variables):
        (self.folder / "sweep.yaml").write_text(json.dumps(settings))
        self.sweep("run", "sweep.yaml", **variables)

    def column(self, query):
        return [value for row in json.loads(self.sweep("query", query, "--format", "json")) for value in row.values()]

    def test_programs_start_without_python_and_have_the_wheels_version(self):
        for name in "sweep", "sweep-worker":
            self.assertEqual((BIN / name).read_bytes()[:4], b"\x7fELF")
            self.assertIn(WHEEL.name.split("-")[1], self.output_of(BIN / name, "--version").split())

    def test_holds_the_typed_package_and_the_licences_and_nothing_else(self):
        with zipfile.ZipFile(WHEEL) as archive:
            names = archive.namelist()
        self.assertIn("cleansweep/py.typed", names)
        self.assertEqual({name.split("/")[0].split(".")[-1] for name in names}, {"cleansweep", "data", "dist-info"})
        licences = {Path(name).name.split("_")[0] for name in names if ".dist-info/licenses/" in name}
        self.assertLessEqual({"LICENSE", "NOTICE.md", "libcsv", "LGPL-2.1", "eigen3", "node-d3", "node-d3-scale",
                              "gcc-12", "GPL-3", "cairo", "freetype", "fonts-dejavu"}, licences)

    def test_sweeps_the_built_in_trainer(self):
        self.sweep("init")
        self.sweep("run", "sweep.yaml")
        accuracies = self.column("SELECT objective FROM results")
        self.assertEqual(len(accuracies), 9)
        self.assertGreater(max(accuracies), 0.6)
        self.assertIn("val_accuracy", self.sweep("top"))
        self.sweep("report")
        self.assertIn("d3js.org", (self.folder / "report.html").read_text(encoding="utf-8"))
        for name, start in [("a.pdf", b"%PDF"), ("a.png", b"\x89PNG"), ("a.svg", b"<svg")]:
            self.sweep("plot", "heatmap", "-o", name)
            self.assertEqual((self.folder / name).read_bytes()[:4], start)

    def check_helpers(self, python, installed):
        (self.folder / "train.py").write_text(HELPER_SCRIPT)
        self.run_sweep({"command": [str(python), "train.py"], "metric": {"name": "score", "goal": "maximize"},
                        "parameters": {"x": [1, 2]}})
        self.assertEqual(self.column("SELECT objective FROM results ORDER BY trial"), [10, 20])
        reader = "import cleansweep; print([int(row['metrics.installed']) for row in cleansweep.results()])"
        self.assertEqual(json.loads(self.output_of(BIN / "python", "-c", reader)), [installed, installed])

    def test_helpers_with_the_wheel_in_the_trials_environment(self):
        self.check_helpers(BIN / "python", installed=1)

    def test_helpers_without_the_wheel_in_the_trials_environment(self):
        self.check_helpers(sys.executable, installed=0)

    def test_sweeps_a_function(self):
        (self.folder / "search.py").write_text(FUNCTION_SCRIPT)
        self.output_of(BIN / "python", "search.py")
        self.assertEqual(json.loads((self.folder / "result.json").read_text()), [{"x": 3}, 0, 3])

    def test_loads_nvml(self):
        (self.folder / "gpu").write_text("3000 99 1234 0")
        script = """sleep 0.2; echo '@sweep {"loss": 1}'; sleep 0.2"""
        self.run_sweep({"command": ["sh", "-c", script], "metric": {"name": "loss", "goal": "minimize"}, "gpus": 1,
                        "parameters": {"x": [1]}}, LD_LIBRARY_PATH=str(KIT), FAKE_GPU=str(self.folder / "gpu"))
        self.assertEqual(self.column("SELECT gpu_mhz FROM epochs"), [1234])


if __name__ == "__main__":
    unittest.main()
