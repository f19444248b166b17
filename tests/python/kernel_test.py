"""Drives a real Jupyter kernel, with real NumPy, pandas, PyTorch and Keras."""

import os
import re
import sys
import textwrap
import unittest

import nbclient
import nbformat
from jupyter_client import KernelManager
from project import SOURCE, Project, ancestors_of, eventually, is_alive

import cleansweep


class Kernel(Project):
    def setUp(self):
        super().setUp()
        os.environ.update(IPYTHONDIR=str(self.folder / ".ipython"), JUPYTER_RUNTIME_DIR=str(self.folder / ".jupyter"),
                          KERAS_HOME=str(self.folder / ".keras"), JUPYTER_PATH=sys.prefix + "/share/jupyter")

    def new_manager(self):
        # Unix sockets, so that no port is opened.
        return KernelManager(transport="ipc", ip=str(self.folder / "kernel"))

    def start_kernel(self):
        self.manager = self.new_manager()
        self.manager.start_kernel()
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.client = self.manager.client()
        self.client.start_channels()
        self.addCleanup(self.client.stop_channels)
        self.client.wait_for_ready(120)

    def messages(self, request):
        while True:
            message = self.client.get_iopub_msg(timeout=240)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                return
            yield message["content"]

    def outputs(self, request):
        """All that the cell showed, as text."""
        texts = [content.get("text") or content.get("data", {}).get("text/plain")
                 or "ename" in content and f"{content['ename']}: {content['evalue']}"
                 for content in self.messages(request)]
        return "\n".join(text.strip() for text in texts if text)

    def start_cell(self, code):
        return self.client.execute(textwrap.dedent(code).strip(), stop_on_error=False)

    def cell(self, code):
        return self.outputs(self.start_cell(code))


class Cells(Kernel):
    WAITING = """
        import os, time, cleansweep
        SIZES = {"a", "b", "c"}
        def train(x):
            cleansweep.report(epoch=1, loss=x * len(SIZES))
            if x > 1 and not os.path.exists(f"go{x}"):
                open(f"pid{x}", "w").write(str(os.getpid()))
                time.sleep(600)
        result = cleansweep.run(train, {"x": [1, 2, 3]}, metric="loss")
    """

    def states(self):
        return [trial.state for trial in cleansweep.open(sweep="train").trials]

    def test_the_doctor_names_a_cell_and_its_line(self):
        self.start_kernel()
        self.cell("""
            import time, cleansweep
            def fetch(epoch):
                time.sleep(0.3 if epoch > 4 else 0)
        """)
        self.cell("""
            def train(x):
                for epoch in range(1, 8):
                    time.sleep(0.06)
                    fetch(epoch)
                    cleansweep.report(epoch=epoch, loss=x)
            result = cleansweep.run(train, {"x": [1]}, metric="loss")
        """)
        self.assertIn("Where: `fetch` (Cell In[1], line 3)", self.cell("result.doctor()"))

    def test_live_progress_an_interrupt_and_a_restart(self):
        self.start_kernel()
        request = self.start_cell(self.WAITING)
        pages = (content.get("data", {}).get("text/html", "") for content in self.messages(request))
        page = next(page for page in pages if re.search("trial 1.*epoch 1", page))
        self.assertIn("best: trial 0, loss 3 (x=1)", page)
        processes = ancestors_of(self.pid_in("pid2"), self.manager.provisioner.pid)
        self.manager.interrupt_kernel()
        self.assertRegex(self.outputs(request), r"1/3 trials, stopped(.|\n)*KeyboardInterrupt")
        self.assertFalse(any(map(is_alive, processes)))
        self.assertEqual(self.states(), ["completed", "interrupted"])

        self.write("go2", "")
        self.start_cell(self.WAITING)
        processes = ancestors_of(self.pid_in("pid3"), self.manager.provisioner.pid)
        self.manager.restart_kernel()
        self.assertTrue(eventually(lambda: not any(map(is_alive, processes))))
        self.assertEqual(self.states(), ["completed", "completed", "interrupted"])

        self.write("go3", "")
        self.client.wait_for_ready(120)
        self.assertIn("train: 3/3 trials, finished", self.cell(self.WAITING))
        self.assertEqual(self.cell("result.query('SELECT count(*) AS n FROM attempts')"), "[{'n': 5}]")

    def test_a_traceback_shows_the_cells_lines(self):
        self.start_kernel()
        self.cell("def helper(x):\n    return 1 / x  # the mistake")
        shown = self.cell("import cleansweep\nr = cleansweep.run(lambda x: helper(x), {'x': [0]}, metric='y')")
        self.assertRegex(shown, r"Cell In\[1\], line 2, in helper\n +return 1 / x  # the mistake(.|\n)*ZeroDivision")

    def test_the_magic(self):
        self.start_kernel()
        self.cell("%load_ext cleansweep\nimport threading\nbase, model = 100, threading.Lock()\n"
                  "rates = [0.5, 0.25]\ndef penalty():\n    return rate")
        cell = """
            %%sweep units=1,2 rate=$rates --metric score --goal maximize -j 2
            units = 7
            for model in [units]:
                lines = !echo {model}
            %time score = int(lines[0]) + base - penalty()
            base
        """
        self.assertIn("best: trial 3, score 101.75 (units=2, rate=0.25)", self.cell(cell))
        self.assertEqual(self.cell("_.best.objective, 'score' in globals()"), "(101.75, False)")
        self.assertIn("all from earlier runs", self.cell("rate = 9") + self.cell(cell))
        self.assertIn("`base` has changed", self.cell("base = 0") + self.cell(cell))

        self.cell("kinds = [int]\ndef show(epoch, x):\n    print(f'Epoch {epoch} loss: {x}')")
        self.assertIn("best: trial 0, loss 1 (x=1)", self.cell("""
            %%sweep x=1,2 --metric loss --name printed
            loss = 0
            for epoch in (1, 2):
                loss = 99
                show(epoch, x)"""))
        self.assertIn("best: trial 0, y 107", self.cell("""
            %%sweep kind=$kinds --metric y --name classes
            import pickle
            kind = None
            class Box:
                size = base + 100
            def get():
                return model.size + kind(rates[0])
            model = pickle.loads(pickle.dumps(Box()))
            y = get() + 7
            base = rates = None"""))
        self.assertRegex(self.cell("%%sweep x=0 --name failing\n\ny = 1\ny / x"), r"Cell In\[\d+\], line 4.*\n +y / x")
        for wrong, message in [("%%sweep unit=1,2\nunits = 1", "does not use `unit`"),
                               ("%%sweep x=1,2\nx = 1", "does not use `x`"),
                               ("%%sweep x=1,2\nprint(x)\nx, y = divmod(7, 2)", "cannot be replaced"),
                               ("%%sweep --metric a\nx", "name the variables"),
                               ("%%sweep x=[1,2\nx", "bracket"),
                               ("%%sweep x=1\nprint(x, model)", "`model` cannot be sent")]:
            self.assertIn(message, self.cell(wrong))


class Libraries(Kernel):
    def test_large_arrays_are_mapped_and_private(self):
        self.start_kernel()
        cell = """
            import cleansweep, numpy as np, pandas as pd, torch
            plain = np.ones(1 << 20)
            strided = np.ones((1 << 18, 4))[:, :2]
            frame = pd.DataFrame({"a": np.ones(1 << 20), "when": np.zeros(1 << 20, "datetime64[s]")})
            tensor = torch.ones(1 << 20, dtype=torch.bfloat16)
            torch.manual_seed(0)
            layer = torch.nn.Linear(2, 2)

            def is_mapped(address):
                spans = [line.split()[0].split("-") for line in open("/proc/self/maps") if "/arrays-" in line]
                return any(int(start, 16) <= address < int(end, 16) for start, end in spans)

            def train(x):
                arrays = [plain, strided, frame["a"].to_numpy(), frame["when"].to_numpy()]
                mapped = sum(map(is_mapped, [each.ctypes.data for each in arrays] + [tensor.data_ptr()]))
                total = plain[0] + strided[0, 0] + frame["a"][0] + tensor[0].item() + OFFSET
                plain[0] = strided[0, 0] = frame.loc[0, "a"] = tensor[0] = 50
                return {"total": total, "mapped": mapped, "output": layer(torch.ones(2)).sum()}

            result = cleansweep.run(train, {"x": np.arange(3)}, metric="total")
            print(result.name, result.dataframe()[["params.x", "objective", "metrics.mapped"]].values.tolist())
        """
        self.cell("OFFSET = 0")
        self.assertIn("train [[0.0, 4.0, 5.0], [1.0, 4.0, 5.0], [2.0, 4.0, 5.0]]", self.cell(cell))
        self.assertIn("all from earlier runs", self.cell(cell))
        self.assertIn("train-2 [[0.0, 5.0", self.cell("OFFSET = 1") + self.cell(cell))
        self.assertEqual([file.stat().st_nlink for file in self.folder.glob("sweeps.db.d/*/function/arrays-*")], [2, 2])

    def test_a_models_digest_follows_its_settings_and_ignores_caches(self):
        self.start_kernel()
        self.assertEqual(self.cell("""
            import cloudpickle, keras, pandas as pd, scipy.sparse
            from cleansweep._sending.inventory import Inventory

            def digest(value):
                inventory = Inventory(globals(), cloudpickle.CloudPickler.dispatch_table)
                inventory.add("value", value)
                return inventory.digests

            def model(loss):
                keras.utils.set_random_seed(0)
                made = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
                made.compile("sgd", loss)
                return digest(made)

            matrix = scipy.sparse.csr_matrix(([1.0, 2.0], [0, 1], [0, 1, 2]))
            frame = pd.DataFrame({"a": pd.Categorical(["x", "y"]), "b": pd.to_datetime([1, 2])})
            before = digest([matrix, frame])
            matrix.max(), frame.values, frame.loc[1]
            before == digest([matrix, frame]), model("mse") == model("mse"), model("mse") == model("mae")
        """).splitlines()[-1], "(True, True, False)")

    def test_the_example_notebook(self):
        notebook = nbformat.read(SOURCE / "configs/keras_sweep.ipynb", 4)
        sizes = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
        sizes.source += "\nUNITS, DROPOUTS, EPOCHS, SAMPLES = UNITS[:1], DROPOUTS[:2], 2, 500"
        sweep = next(cell for cell in notebook.cells if "cleansweep.run" in cell.source)
        sweep.source = "train(8, 8, 8, 0.1, 1)  # the kernel has started TensorFlow's threads\n" + sweep.source
        nbclient.NotebookClient(notebook, km=self.new_manager(), timeout=280).execute(cleanup_kc=True)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        shown = {kind for output in outputs for kind in output.get("data", {})}
        self.assertLessEqual({"text/html", "image/svg+xml"}, shown)
        result = cleansweep.open(sweep="train")
        self.assertEqual([(trial.state, trial.epochs) for trial in result.trials], [("completed", 2)] * 2)
        self.assertEqual(result.query("SELECT min(warm) AS warm FROM attempts"), [{"warm": 1}])
        self.assertEqual(result.query("SELECT count(*) AS n FROM metrics WHERE name = 'val_accuracy'"), [{"n": 4}])


if __name__ == "__main__":
    unittest.main()
