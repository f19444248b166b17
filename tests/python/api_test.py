"""`cleansweep.run` and its results, with nothing installed but cloudpickle."""

import doctest
import functools
import math
import os
import shutil
import signal
import sqlite3
import sys
import threading
import unittest
import xml.etree.ElementTree
from pathlib import Path

from project import SOURCE, Project, ancestors_of, eventually, is_alive, warnings_in

import cleansweep
import cleansweep._api.result
import cleansweep._api.running

LOCK = threading.Lock()


def objectives(result):
    return [trial.objective for trial in result.trials]


class Running(Project):
    def test_each_call_has_its_own_warm_process(self):
        calls = []

        def train(units, dropout):
            calls.append(units)
            return {"score": units - dropout, "calls": len(calls), "pid": os.getpid()}

        result = cleansweep.run(train, {"units": [32, 64], "dropout": [0.5, 0.25]}, metric="score", goal="maximize")
        self.assertEqual((result.name, result.state, result.metric), ("train", "finished", "score"))
        self.assertEqual((result.best.params, result.best.objective), ({"units": 64, "dropout": 0.25}, 63.75))
        self.assertEqual([trial.metrics["calls"] for trial in result.trials], [1] * 4)
        self.assertEqual(len({trial.metrics["pid"] for trial in result.trials}), 4)
        self.assertEqual(result.query("SELECT min(warm) AS warm FROM attempts"), [{"warm": 1}])
        self.assertIn("63.75", self.sweep("top"))
        self.assertIn("4/4 trials, finished", self.shown.getvalue())
        self.assertEqual(warnings_in(self.shown.getvalue()), [])

    def test_several_objectives_give_a_front_and_the_leaders_can_be_replicated(self):
        def train(units):
            return 0 if units == 2 else units + cleansweep.seed() % 100 / 1000, units

        result = cleansweep.run(train, {"units": [1, 2, 3, 4]}, metric=["accuracy", "size"],
                                goal=["maximize", "minimize"], constraints=["size < 4"], start_with=[{"units": 3}])
        self.assertEqual([(trial.trial, trial.objectives["size"]) for trial in result.front], [(0, 3), (1, 1)])
        self.assertEqual([trial.feasible for trial in result.trials], [True, True, True, False])
        self.assertIn("Pareto front", repr(result))
        replicated = result.replicate(seeds=3)
        self.assertEqual((replicated["verdict"], replicated["winner"]), ("clear", 0))
        self.assertEqual(cleansweep.open().name, "train")
        with self.assertRaisesRegex(TypeError, "one for each"):
            cleansweep.run(train, {"units": 1}, metric=["accuracy", "size"], goal="maximize")

    def test_each_kind_of_result(self):
        def train(kind):
            if kind == "reports":
                cleansweep.report(epoch=1, loss=9)
                cleansweep.report(epoch=2, loss=3)
            return {"number": 1, "dict": {"loss": 2}, "curves": {"loss": [9, 8, 4], "val_loss": [1]}, "text": "5",
                    "folds": {"loss": [1, 2]},
                    "yields": ({"loss": each} for each in (9, 5)), "nan": math.nan}.get(kind)

        kinds = ["number", "dict", "reports", "curves", "yields", "text", "nothing", "nan", "folds"]
        trials = cleansweep.run(train, {"kind": kinds}, metric="loss").trials
        self.assertEqual([(trial.objective, trial.epochs) for trial in trials[:5]],
                         [(1, 1), (2, 1), (3, 2), (4, 3), (5, 2)])
        for trial, cause in zip(trials[5:], ["type str", "never reported 'loss'", "diverged", "their mean"]):
            self.assertEqual(trial.state, "failed")
            self.assertIn(cause, trial.error)

    def test_a_result_joins_the_last_reported_epoch(self):
        def train(x):
            yield {"loss": 2 * x}
            cleansweep.report(loss=x)
            return {"test": 7} if x == 1 else 2

        result = cleansweep.run(train, {"x": [1, 2]}, metric="loss")
        self.assertEqual([(trial.epochs, trial.metrics) for trial in result.trials],
                         [(2, {"loss": 1, "test": 7}), (2, {"loss": 2})])
        self.assertEqual(result.warnings, [])
        self.assertIn("replaces the last of them", cleansweep.run(train, {"x": [3]}, metric="loss").warnings[0])

    def test_likely_mistakes_get_a_warning(self):
        cleansweep.run(lambda lr, unused: lr, {"lr": (0.1, 0.2), "unused": [1, 2]}, method="tpe", run_cap=1)
        self.assertRegex(self.shown.getvalue(), r"`lr` takes only those two(.|\n)*never uses its argument `unused`")

    def test_a_number_needs_no_metric(self):
        for values in ([1, 2, 3], [1, 2, 3, 4]):
            self.assertEqual(cleansweep.run(lambda x: (x - 2) ** 2, {"x": values}).best.params, {"x": 2})
        self.assertEqual(self.shown.getvalue().count("lowest returned value counts as best"), 1)
        self.assertEqual(cleansweep.run(lambda x: x, {"x": [1, 2]}, goal="maximize", name="up").best.objective, 2)
        self.assertEqual(cleansweep.run(lambda x: x, {"x": [1, 2]}, goal="minimize", name="up").best.objective, 1)
        self.assertIsNone(cleansweep.run(lambda x: {"a": x}, {"x": [1]}, name="unranked").best)

    def test_values_arrive_as_they_were_given(self):
        values = [(64, 32), [1, [2]], None, True, 1e-05, 2.0, math.inf, "no", "1e3", "é\U0001f600\x85\n'\"", min,
                  {1: 2}, self.folder]
        result = cleansweep.run(lambda x: float(any(x == each and type(x) is type(each) for each in values)),
                                {"x": values}, metric="same")
        self.assertEqual(objectives(result), [1] * len(values))
        self.assertEqual([trial.params["x"] for trial in result.trials], values)
        self.assertTrue((result.best.folder / "attempt-1.log").exists())

    def test_the_engine_searches_prunes_and_repeats(self):
        def train(x, optimizer):
            for epoch in range(1, 10):
                cleansweep.report(epoch=epoch, loss=x * optimizer["lr"] + 1 / epoch)

        space = {"x": {"min": 0.0, "max": 1.0}, "optimizer": {"parameters": {"lr": range(1, 3)}}}
        result = cleansweep.run(train, space, metric="loss", method="random", run_cap=12,
                                early_terminate={"type": "hyperband", "min_iter": 1})
        self.assertEqual({trial.state for trial in result.trials}, {"completed", "pruned"})
        result = cleansweep.run(lambda x: x + int(os.environ["SWEEP_REPEAT"]), {"x": [1, 5]}, metric="y", repeats=2)
        self.assertEqual(result.best.objective, 1.5)

    def test_a_failure_raises_nothing_and_shows_the_line(self):
        def recurse(depth):
            return 1 / 0 if depth == 0 else recurse(depth - 1)

        def train(x):
            return recurse(2) if x else __import__("json").loads("{")

        with self.subTest("in the user's code"):
            result = cleansweep.run(train, {"x": [1, 0]}, metric="y")
            self.assertRegex(result.trials[0].error, r"return 1 / 0 if(.|\n)*ZeroDivisionError")
        with self.subTest("deep in a library"):
            self.assertRegex(result.trials[1].error, r'loads\("{"\)(.|\n)*JSONDecodeError')
        self.assertNotIn("_trial/function.py", self.sweep("logs", "0"))

    def test_a_script_and_a_sweep_file(self):
        self.write("train.py", "import sys; assert sys.prefix == %r; print('loss:', sys.argv[1][4:])" % sys.prefix)
        result = cleansweep.run("train.py", {"x": [2, 1]}, metric="loss", db="other.db")
        self.assertEqual((result.name, result.best.metrics), ("train", {"loss": 1}))
        self.write("s.yaml", "program: train.py\nmetric: loss\nparameters: {x: [1], y: 7}")
        result = cleansweep.run(self.folder / "s.yaml", {"x": [3, 4]}, goal="maximize", jobs=2)
        self.assertEqual((result.name, result.best.params), ("s", {"x": 4, "y": 7}))

    def test_a_wrong_call_raises_before_anything_runs(self):
        def train(x):
            return x

        for error, text, arguments, keywords in [
            (TypeError, "cannot be called with the parameters y", (train, {"y": [1]}), {}),
            (TypeError, "did you mean 'run_cap'", (train, {"x": [1]}), {"n_trials": 3}),
            (TypeError, "without calling it", (train(1), {"x": [1]}), {}),
            (TypeError, "'x' has a value of type object", (train, {"x": [object()]}), {}),
            (ValueError, "both be stored as", (train, {"x": [(1,), [1]]}), {}),
            (ValueError, "^'method'.*bayes", (train, {"x": [1]}), {"method": "bayse"}),
            (ValueError, "cannot name a sweep", (train, {"x": [1]}), {"name": "../up"}),
            (ValueError, "cannot find the script", ("missing.py", {"x": [1]}), {}),
            (ValueError, "missing.yaml", ("missing.yaml",), {}),
            (TypeError, "`LOCK` cannot be sent.*create `LOCK` inside", (lambda x: LOCK, {"x": [1]}), {}),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                cleansweep.run(*arguments, **keywords)
        self.assertFalse(os.path.exists("sweeps.db"))

    def test_what_cannot_be_sent_is_named_within_a_helper(self):
        state = {"connection": sqlite3.connect(":memory:")}
        self.addCleanup(state["connection"].close)

        def helper():
            return state

        with self.assertRaisesRegex(TypeError, "`state` cannot be sent.*sqlite3.Connection"):
            cleansweep.run(lambda x: helper(), {"x": [1]})

    def test_a_trial_can_give_its_functions_to_spawned_children(self):
        out, _ = self.script("""
            import cleansweep, multiprocessing
            FACTOR = 3
            def triple(x):
                return FACTOR * x
            def train(x):
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    return pool.apply(triple, [x])
            print(cleansweep.run(train, {"x": [2]}, metric="y").best.objective)""")
        self.assertEqual(out, "6.0")

    def test_a_sweep_within_a_trial_is_refused(self):
        result = cleansweep.run(lambda x: cleansweep.run(abs, {"x": [1]}), {"x": [1]})
        self.assertIn("inside a trial", result.trials[0].error)


class Continuing(Project):
    NOTEBOOK = """
        import abc, collections, dataclasses, enum, functools, logging, re, typing
        import cleansweep, helpers
        {padding}
        class Kind(enum.Enum):
            A = 1

        class Base(abc.ABC, typing.Generic[typing.TypeVar("T")]):
            @abc.abstractmethod
            def size(self): ...

        @dataclasses.dataclass
        class Config(Base):
            kind: Kind = Kind.A
            words: frozenset = frozenset("abcdef")
            @property
            def size(self):
                return len(self.words)

        Pair = collections.namedtuple("Pair", "a b")
        config, pair, pattern, log = Config(), Pair(1, 2), re.compile("a"), logging.getLogger("x")
        data = collections.defaultdict(list, rows=[{data}] * 200, tags={{"x", "y", "z"}})

        @functools.lru_cache(maxsize=None)
        def scale(x):
            return x * {factor} if x not in {{"p", "q", "r"}} else 0

        def train(x):
            import pickle
            log.debug(pattern.pattern)
            open("calls", "a").write("x")
            assert pickle.loads(pickle.dumps(config)) == config
            return scale(x) + config.size + pair.a + data["rows"][0] + helpers.offset()

        result = cleansweep.run(train, {{"x": {values}}}, metric="y" {keywords})
        print(result.name, *(trial.objective for trial in result.trials))
    """

    def notebook(self, seed="1", padding="", data=0, factor=1, values=(1, 2), keywords=""):
        out, err = self.script(self.NOTEBOOK.format(**locals()), PYTHONHASHSEED=seed, PYTHONDONTWRITEBYTECODE="1")
        self.assertNotIn("failed", err)
        return out, err

    def setUp(self):
        super().setUp()
        self.write("helpers.py", "def offset():\n    import inner\n    return inner.OFFSET")
        self.write("inner.py", "OFFSET = 0")

    def test_the_same_code_continues_in_a_new_process_and_after_a_move(self):
        self.assertEqual(self.notebook()[0], "train 8.0 9.0")
        shutil.copytree(self.folder, self.folder / "moved", ignore=shutil.ignore_patterns("moved"))
        os.chdir("moved")
        shutil.rmtree(self.folder / "sweeps.db.d")
        self.folder /= "moved"
        out, err = self.notebook(seed="2", padding="# a comment\n", values=(1, 2, 3))
        self.assertEqual(out, "train 8.0 9.0 10.0")
        self.assertEqual(warnings_in(err), [])
        self.assertEqual((self.folder / "calls").read_text(), "xxx")

    def test_a_change_starts_another_sweep_and_says_why(self):
        self.notebook()
        out, err = self.notebook(data=10)
        self.assertEqual(out, "train-2 18.0 19.0")
        self.assertIn("`data` has changed since the sweep 'train' ran", err)
        out, err = self.notebook(data=10, factor=2)
        self.assertEqual(out, "train-3 19.0 21.0")
        self.assertIn("`scale` has changed since the sweep 'train-2' ran", err)
        self.assertEqual(self.notebook()[0], "train 8.0 9.0")
        self.write("inner.py", "OFFSET = 100")
        out, err = self.notebook()
        self.assertEqual(out, "train-4 108.0 109.0")
        self.assertIn("`inner.py` has changed", err)

    def test_a_fixed_name_mixes_only_when_asked_and_keeps_saying_so(self):
        cleansweep.run(lambda x: x, {"x": [1]}, metric="y", name="fixed")
        with self.assertRaisesRegex(ValueError, "has changed.*accept_changes=True"):
            cleansweep.run(lambda x: -x, {"x": [1, 2]}, metric="y", name="fixed")
        cleansweep.run(lambda x: -x, {"x": [1]}, metric="y", name="fixed", accept_changes=True)
        self.assertIn("1 of these results came from an earlier version", repr(cleansweep.open()))
        result = cleansweep.run(lambda x: -x, {"x": [1, 2]}, metric="y", name="fixed", accept_changes=True)
        self.assertEqual(objectives(result), [1, -2])
        self.assertRegex(" ".join(cleansweep.open().warnings), "The function or its data changed between trials")

    def test_a_mended_mistake_keeps_the_name(self):
        self.assertIsNone(cleansweep.run(lambda x: x.oops, {"x": [1, 2]}, metric="y").best)
        result = cleansweep.run(lambda x: x, {"x": [1, 2]}, metric="y")
        self.assertEqual((result.name, objectives(result), result.warnings), ("lambda", [1, 2], []))

    def test_a_changed_file_of_data_is_noticed_but_not_an_output(self):
        def train(x):
            with open("model.txt", "a") as file:
                file.write("more")
            return len(open("data.csv").read())

        self.write("data.csv", "1")
        self.write("model.txt", "")
        self.write("b.csv", "1")
        for values in (["b.csv"], ["b.csv", "c.csv"]):
            cleansweep.run(train, {"x": values}, metric="y")
        self.assertEqual(self.shown.getvalue().count("model.txt changed while the sweep ran"), 1)
        self.assertNotIn("has changed", self.shown.getvalue())
        self.write("data.csv", "12")
        self.write("b.csv", "12")
        cleansweep.run(train, {"x": values}, metric="y")
        self.assertIn("data.csv has changed", self.shown.getvalue())
        self.assertEqual([text.split()[0] for text in cleansweep.open().warnings if "has changed" in text],
                         ["b.csv", "data.csv"])

    def test_functions_as_values_are_compared_one_by_one(self):
        def one():
            return 1

        def two():
            return 2

        def sweep(values):
            result = cleansweep.run(lambda f: f(), {"f": values}, metric="y")
            return result.name, objectives(result)

        self.assertEqual([sweep([one]), sweep([one, two])], [("lambda", [1]), ("lambda", [1, 2])])
        one.__code__ = two.__code__
        self.assertEqual(sweep([one]), ("lambda-2", [2]))

    def test_the_global_generator_is_the_trials_own_and_an_altered_constant_gets_a_warning(self):
        script = """
            import cleansweep, inner, random
            from random import uniform
            inner.OFFSET = 5
            def train(x):
                random.seed(x)
                return uniform(0, 1) + inner.OFFSET
            result = cleansweep.run(train, {"x": [1]}, metric="y")
            print(result.name, result.best.objective == random.Random(1).uniform(0, 1))"""
        for _ in range(2):
            out, err = self.script(script)
            self.assertEqual(out, "train True")
            self.assertIn("`inner.OFFSET` has another value here", err)

    def test_a_global_that_shadows_a_parameter_gets_a_warning(self):
        _, err = self.script("""
            import cleansweep
            units = 1
            def build():
                return units
            cleansweep.run(lambda units: build(), {"units": [1, 2]}, metric="y")""")
        self.assertIn("reads the global variable `units`", err)

    def test_an_import_that_follows_a_change_of_the_environment_is_not_preloaded(self):
        os.mkdir("site-packages")
        self.write("site-packages/library.py", "import os; BACKEND = os.environ.get('BACKEND', 0)")
        out, _ = self.script("""
            import os, sys, cleansweep
            sys.path.append("site-packages")
            def train(backend):
                os.environ["BACKEND"] = str(backend)
                import library
                return int(library.BACKEND)
            print(*(trial.objective for trial in cleansweep.run(train, {"backend": [1, 2]}, metric="y").trials))""")
        self.assertEqual(out, "1.0 2.0")


class Stopping(Project):
    SCRIPT = """
        import os, time, cleansweep
        def train(x):
            while x == 2 and not os.path.exists("go"):
                open("pid", "w").write(str(os.getpid()))
                time.sleep(600)
            return x
        cleansweep.run(train, {"x": [1, 2, 3]}, metric="y")
    """

    def stop_with(self, number):
        script = self.start_script(self.SCRIPT)
        processes = ancestors_of(self.pid_in("pid"), script.pid)
        script.send_signal(number)
        _, err = script.communicate()
        self.assertTrue(eventually(lambda: not any(map(is_alive, processes))))
        self.assertEqual([trial.state for trial in cleansweep.open().trials], ["completed", "interrupted"])
        return err

    def test_an_interrupt_keeps_the_results_and_the_command_resumes(self):
        self.assertIn("KeyboardInterrupt: the trials have stopped", self.stop_with(signal.SIGINT))
        self.write("go", "")
        self.sweep("resume")
        self.assertEqual(objectives(cleansweep.open()), [1, 2, 3])
        self.assertIn('@sweep {"y": 3}', self.sweep("rerun", "2"))
        self.sweep("delete", "--sweep", "train", "-y")
        self.assertEqual(os.listdir("sweeps.db.d"), [])

    def test_a_killed_caller_leaves_no_process(self):
        self.stop_with(signal.SIGKILL)


class Results(Project):
    def test_the_docstrings_examples(self):
        names = {}
        result = cleansweep._api.result
        methods = [result.Result.query, result.Result.plot, result.Result.doctor]
        if __import__("importlib.util").util.find_spec("pandas"):
            methods.append(result.Result.dataframe)
        for function in [cleansweep._api.running.run, result.open, *methods]:
            test = doctest.DocTestParser().get_doctest(function.__doc__, names, function.__name__, None, 0)
            outcome = doctest.DocTestRunner().run(test, clear_globs=False)
            self.assertEqual((outcome.failed, outcome.attempted > 0), (0, True))
            names = test.globs

    def test_the_manuals_examples(self):
        for page, printed in [("README.md", "{'units': 128, 'dropout': 0.1}"), ("docs/functions.md", "0.54")]:
            example = (SOURCE / page).read_text(encoding="utf-8").split("```python")[1].split("```")[0]
            self.assertIn(printed, self.script(example)[0])

    def test_users_text_stays_text(self):
        name = "<b>it's</b>".replace("/", "")
        result = cleansweep.run(functools.partial(lambda x, k: len(x) * k, k=2), {"x": ["<script>", "$a$\x1b[2J"]},
                                metric="<i>", name=name)
        for markup in (result._repr_html_(), result.query("SELECT x FROM results")._repr_html_()):
            self.assertIn("&lt;script&gt;", markup)
            self.assertNotRegex(markup, r"<script|<i>|\$a\$|\x1b")
        self.assertNotIn("\x1b", repr(result))
        self.assertIn("<script>", "".join(xml.etree.ElementTree.fromstring(result.plot().svg).itertext()))
        self.assertEqual(cleansweep.open(sweep=name).best, result.best)

    def test_errors(self):
        self.assertRaises(FileNotFoundError, cleansweep.open)
        result = cleansweep.run(lambda x: x, {"x": [1]}, metric="y")
        self.assertRaisesRegex(LookupError, "lambda", cleansweep.open, sweep="other")
        self.assertRaisesRegex(ValueError, "nothing", result.query, "SELECT nothing_here")
        self.assertRaisesRegex(ValueError, r"\.svg", result.plot().save, "plot.gif")
        result.plot("history", size=(4, 3), log=True).save("plot.pdf")
        self.assertTrue(Path("plot.pdf").read_bytes().startswith(b"%PDF"))

    def test_a_star_import_hides_nothing_and_the_api_loads_only_on_demand(self):
        out, _ = self.script("""
            import sys
            from cleansweep import *
            print(open.__module__.strip("_"), "run" in dir(), "cleansweep._api" in sys.modules)""")
        self.assertEqual(out, "io False False")


if __name__ == "__main__":
    unittest.main()
