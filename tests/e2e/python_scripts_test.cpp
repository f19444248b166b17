#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class PythonScript : public Project {
 protected:
  void write(const std::string& settings, const std::string& script) {
    folder_.write("s.yaml", "program: t.py\n" + settings + "\n");
    folder_.write("t.py", script);
  }

  // What `sweep plan` warns about.
  std::string warnings(const std::string& settings, const std::string& script) {
    write(settings, script);
    const Result plan = sh("sweep plan s.yaml");
    EXPECT_EQ(plan.status, 0);
    return plan.err;
  }

  // The file that `sweep init` drafts. It must plan without warnings, and the script must not have run.
  std::string draft(const std::string& script) {
    folder_.write("t.py", "open('was-run', 'w')\n" + script);
    const Result plan = sh("sweep init t.py 2> /dev/null && sweep plan sweep.yaml");
    EXPECT_EQ(plan.err, "");
    EXPECT_FALSE(folder_.has("was-run"));
    return folder_.read("sweep.yaml");
  }
};

// A script must behave the same in a new process (cold) as when forked from a template (warm).
class Injection : public PythonScript, public ::testing::WithParamInterface<std::string> {};

TEST_P(Injection, OverridesConstantsAndLoopsButNotWhatIsDerived) {
  write(GetParam() +
            "inject: globals\nparameters: {units: 8, shape: [[3, 4]], a: x, rate: 0.5, late: true, depth: "
            "[7, 9]}",
        R"(
import itertools, sys
units: int = 32
shape = (1, 2)
a, b = 'a', 'b'
rate = 0.1
rate = rate * 2
units = 2 ** 6
def local():
    units = 1
    return units
if __name__ == '__main__':
    late = False
    for _, (depth, c) in enumerate(itertools.product(range(5), "c")):
        print(units, shape, a, b, rate, late, depth, local(), sys.argv)
)");
  const std::string before = folder_.read("t.py");
  EXPECT_THAT(sh("sweep run s.yaml").err,
              StartsWith("t.py:10:1: warning: injection does not reach this 'units'"));
  EXPECT_THAT(output_of("sweep plan s.yaml"), HasSubstr("\"depth\": 9"));
  EXPECT_EQ(output_of("sweep logs 1"), "8 (3, 4) x b 1.0 True 9 1 ['t.py']");
  EXPECT_EQ(output_of("sweep rerun 1"), output_of("sweep logs 1"));
  EXPECT_EQ(folder_.read("t.py"), before);
}

TEST_P(Injection, KeepsTracebacksUnchanged) {
  write(GetParam() + "inject: globals\nparameters: {n: 0}",
        "import beside\nn = [\n  0]and 0\ndef f():\n    return 1 / n\nf()\n");
  folder_.write("beside.py", "");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(output_of("sweep logs 0"), output_of("python3 t.py 2>&1; true"));
}

TEST_P(Injection, ReachesChildrenThatImportTheScriptAgain) {
  write(GetParam() + "inject: globals\nparameters: {n: 7}", R"(
import multiprocessing
n = 1
def value(_):
    return n
if __name__ == '__main__':
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        print(pool.map(value, [0]))
)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 0"), "[7]");
}

INSTANTIATE_TEST_SUITE_P(Start, Injection, ::testing::Values("", "preload: json\n"),
                         [](const auto& each) { return each.param.empty() ? "Cold" : "Warm"; });

TEST_F(PythonScript, ThatWouldIgnoreItsParametersGetsAWarningWithAHint) {
  const std::string grid = "parameters: {units: {min: 1, max: 625}}";
  EXPECT_THAT(
      warnings(grid, "# argv\nunits = 32"),
      AllOf(StartsWith("t.py:2:1: warning:"), HasSubstr("one model 625 times; add 'inject: globals'")));
  EXPECT_THAT(warnings(grid + "\ninject: globals", "UNITS = 32"), HasSubstr("did you mean 'UNITS'?"));
  folder_.write("options.py", "import sys\nunits = sys.argv[1]");
  for (const char* reader : {"import options", "import fire", "import cleansweep\ncleansweep.params()",
                             "import os\nos.environ['SWEEP_PARAMS']", "this is no Python"}) {
    EXPECT_EQ(warnings(grid, reader), "") << reader;
  }
}

TEST_F(PythonScript, WhoseOptionsDoNotFitGetsAWarning) {
  const std::string script =
      "p.add_argument('--learning-rate')\np.add_argument('--fast', action='store_true')\n"
      "p.add_argument('--wide', type=bool)\np.parse_args()";
  EXPECT_THAT(
      warnings("parameters: {learning_rate: 1, fast: true, wide: [true, false]}", script),
      AllOf(HasSubstr("did you mean 'learning-rate'?"), HasSubstr("t.py:2:1: warning: --fast takes no value"),
            HasSubstr("--wide=False as true")));
  EXPECT_THAT(warnings("parameters: {}", "p.parse_args([])"), HasSubstr("ignores the trial's"));
  EXPECT_EQ(
      warnings("command: python3 t.py ${args_no_boolean_flags}\nparameters: {learning-rate: 1, fast: true}",
               script),
      "");
}

TEST_F(PythonScript, WhoseParallelTrialsWriteOneFileGetsAWarning) {
  const std::string script =
      "n = 1\nOUT = 'model.h5'\nopen('data.csv')\nmodel.save(OUT)\nmodel.save(f'{n}.h5')";
  const std::string settings = "inject: globals\nparameters: {n: [1, 2]}\n";
  EXPECT_EQ(warnings(settings + "jobs: 2", script),
            "t.py:4:1: warning: 2 trials at once would all write 'model.h5'; add 'cwd: trial', which gives "
            "each a folder of its own\n");
  EXPECT_EQ(warnings(settings + "jobs: 2\ncwd: trial", script) + warnings(settings, script), "");
}

TEST_F(PythonScript, WithOptionsIsDraftedFromThem) {
  EXPECT_THAT(draft("p.add_argument('-l', '--lr', type=float, default=1e-3)\np.add_argument('--opt', "
                    "default='null', choices=['null', 'sgd'])\n"
                    "p.add_argument('--kind', required=True, choices=['a', 'b'])\np.add_argument('--fast', "
                    "action='store_true')\np.parse_args()"),
              AllOf(HasSubstr("  lr: [0.0003, 0.001, 0.003]"), HasSubstr("  opt: \"null\""),
                    HasSubstr("  kind: [a, b]"), HasSubstr("#  fast:")));
}

TEST_F(PythonScript, WithLoopsIsDraftedFromThem) {
  EXPECT_THAT(draft("import keras\nSIZES = [32, 64]\nEPOCHS = 10\nseen = 0\nfor units in SIZES:\n  for "
                    "dropout in (0.1, 0.2):\n"
                    "    seen += 1\n    model.fit(validation_split=0.1)"),
              AllOf(HasSubstr("inject: globals"), HasSubstr("# preload: [keras]"),
                    HasSubstr("\nmetric: {name: val_loss"), HasSubstr("  units: [32, 64]"),
                    HasSubstr("  dropout: [0.1, 0.2]"), HasSubstr("  EPOCHS: 10"), Not(HasSubstr("seen")),
                    Not(HasSubstr("SIZES"))));
}

TEST_F(PythonScript, IsNeverDraftedWithAValueThatWouldChangeItOrNotArrive) {
  EXPECT_THAT(
      draft("class Base:\n  lr = 0.1\nclass Mine(Base):\n  lr = 0.01\n"
            "Dense(units=16, activation='relu')\nDense(units=2, activation='softmax')\nDropout(dropout=0.3)\n"
            "print(f'{phase} Loss: {a:.4f} Acc: {b:.4f}')"),
      AllOf(HasSubstr("  Mine.lr: [0.003, 0.01, 0.03]"), HasSubstr("  Dropout.dropout: [0.1, 0.3, 0.5]"),
            HasSubstr("{name: val_acc, goal: maximize}"), Not(HasSubstr("Base")), Not(HasSubstr("Dense"))));
}

TEST_F(PythonScript, ThatCannotBeDraftedSaysWhyAndWhatToWrite) {
  folder_.write("t.py", "lr = 0.1\nprint 'old'");
  EXPECT_THAT(sh("sweep init t.py").err,
              AllOf(HasSubstr("t.py:2 has a syntax error"), HasSubstr("lr: [0.1, 0.01]")));
  folder_.write("t.py", "print('hello')");
  EXPECT_THAT(sh("rm sweep.yaml; sweep init t.py").err,
              AllOf(HasSubstr("No setting was found"), HasSubstr("No metric")));
}

TEST_F(PythonScript, WithARequiredConfigOptionIsDraftedFromThatFile) {
  folder_.write("configs/base.json", R"({"optim": {"lr": 0.1}, "path": "x"})");
  EXPECT_THAT(
      draft("p.add_argument('--config', required=True)\np.parse_args()"),
      AllOf(HasSubstr("config_file: configs/base.json"), HasSubstr("${program} --config ${config_file}"),
            HasSubstr("  optim.lr: [0.03, 0.1, 0.3]"), Not(HasSubstr("path"))));
}

TEST_F(PythonScript, ThatUsesWandbIsCheckedByWhatItReads) {
  const std::string grid = "parameters: {learing_rate: [1, 2]}";
  EXPECT_THAT(warnings(grid, "import wandb\nwandb.init(config={'learing_rate': 1})\nwandb.config.update({})"),
              HasSubstr("does not seem to read its parameters"));
  EXPECT_THAT(warnings(grid, "import wandb\nrun = wandb.init()\nc = run.config\nprint(c.learning_rate)"),
              HasSubstr("did you mean 'learning_rate'"));
  EXPECT_EQ(warnings(grid, "import wandb\nwandb.init()\nprint(wandb.config['learing_rate'])"), "");
}

TEST_F(PythonScript, IsReadOnBothStreamsAndItsSavedLogGivesTheSameMetrics) {
  write("metric: val_loss\nscrape: 'gain is (?P<gain>\\d+)'\nparameters: {}",
        "import logging\nlogging.basicConfig(level='INFO')\nfor e in (1, 2):\n  logging.info(f'Epoch {e}/2 "
        "Val Loss: 0.{e} gain is {e}')");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT epoch, name, value FROM metrics"),
            "1|val_loss|0.1\n1|gain|1.0\n2|val_loss|0.2\n2|gain|2.0");
  EXPECT_EQ(output_of("sweep logs 0 | sweep read - --file s.yaml --format csv"),
            "epoch,seconds,val_loss,gain\n1,,0.1,1.0\n2,,0.2,2.0");
  EXPECT_THAT(sh("sweep read t.py --scrape '(\\d+)'").err, HasSubstr("no named group"));
  EXPECT_THAT(sh("sweep plan s.yaml --set 'scrape=(?=x)'").err, HasSubstr("RE2"));
}

// tests/views/preload_advice_test.cpp checks the thresholds. This checks that a run feeds them the script's
// imports and its measured start-up.
TEST_F(PythonScript, ThatStartsSlowlyIsAdvisedToPreload) {
  folder_.write("torch.py", "import time\ntime.sleep(0.55)");
  write("parameters: {x: [1, 2]}", "import sys, torch\nprint('@sweep {seconds: 0.001}', sys.argv)");
  // A busy machine may stretch the rest of the trial until start-up is a small share of it. So we go by the
  // times that were recorded, and judge only a run in which the advice was due.
  std::string messages;
  ASSERT_TRUE(eventually([&] {
    messages = sh("rm -rf sweeps.db*; sweep run s.yaml").err;
    return sql("SELECT startup_seconds >= max(0.5, seconds / 4) FROM attempts WHERE trial = 1") == "1";
  }));
  EXPECT_THAT(messages, HasSubstr("preload: [torch]"));
}

TEST_F(PythonScript, CanImportTheHelperAndStillRunsOutsideASweep) {
  write("metric: loss\nparameters: {x: [1, 2]}", R"(
import cleansweep, numpy
x = cleansweep.params(x=5, y=1)['x']
(cleansweep.trial_dir() / 'seed').write_text(str(cleansweep.seed()))
cleansweep.report({'a/b': float('nan')}, epoch=1, loss=numpy.float32(x / 2))
)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(folder_.read("sweeps.db.d/s/1/seed"), sql("SELECT trial_seed FROM trials WHERE trial = 1"));
  const std::string python =
      "PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=" + shell_word(SOURCE_FOLDER "/python") + " python3 ";
  EXPECT_EQ(output_of(python + "t.py"), R"(@sweep {"a/b": NaN, "epoch": 1, "loss": 2.5})");
  EXPECT_EQ(output_of(python + "-c \"import cleansweep as c; r = c.results()[1]; print(r['params.x'], "
                               "r['metrics.loss'], r['metrics.a/b'], len(c.epochs()))\""),
            "2 1.0 nan 2");
}

TEST_F(PythonScript, CanImportTheHelperFromSeveralThreadsAtOnce) {
  write("parameters: {}", R"(
from concurrent.futures import ThreadPoolExecutor
def seed(_):
    import cleansweep
    return cleansweep.seed()
print(len(set(ThreadPoolExecutor(8).map(seed, range(8)))))
)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 0"), "1");
}

TEST_F(PythonScript, HelpersDocstringExamplesRun) {
  EXPECT_EQ(output_of("PYTHONPATH=" + shell_word(SOURCE_FOLDER "/python") +
                      " python3 -B -c 'import doctest, cleansweep._reporting as m; "
                      "result = doctest.testmod(m); print(result.failed, result.attempted > 0)'"),
            "0 True");
}

// Trials run in a virtual environment, where a package named cleansweep may be installed. Each test runs with
// a plain start, through the launcher, and forked from a template.
class InstalledPackage : public PythonScript, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    output_of("python3 -m venv --without-pip env");
    variables_["PATH"] = (folder_ / "env/bin").string() + ":" + variables_["PATH"];
    site_packages_ = output_of("echo env/lib/*/site-packages");
  }

  void install(const std::string& file, const std::string& text) {
    folder_.write(site_packages_ + "/" + file, text);
  }

  // Runs the script as a trial, after lines that use the helpers. Returns what the script itself printed.
  std::string run_trial(const std::string& script) {
    write(GetParam() + "metric: loss\nparameters: {x: 7}",
          "import cleansweep, sys\nfrom cleansweep import *\nx = 1\n"
          "report(loss=cleansweep.params()['x'])\n" +
              script);
    const Result run = sh("sweep run s.yaml");
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(sql("SELECT objective FROM trials"), "7.0");
    EXPECT_EQ(sql("SELECT warm FROM attempts"), GetParam().starts_with("preload") ? "1" : "0");
    return output_of("sweep logs 0 | sed /^@sweep/d");
  }

  std::string site_packages_;
};

TEST_P(InstalledPackage, IsNotNeeded) {
  EXPECT_EQ(run_trial("print(cleansweep.__name__, '/sweeps.db.d/' in cleansweep.__file__)"),
            "cleansweep True");
}

TEST_P(InstalledPackage, OfAnotherReleaseIsUsedAsItIs) {
  output_of("cp -r " + shell_word(SOURCE_FOLDER "/python/cleansweep") + " " + site_packages_);
  const std::string init = "cleansweep/__init__.py";
  install(init, folder_.read(site_packages_ + "/" + init) + "def seed(): return 'newer'\n");
  install("cleansweep/_trial/__init__.py", "raise SystemExit('the built-in code must run instead')");
  EXPECT_EQ(run_trial("print(cleansweep.seed())"), "newer");
}

TEST_P(InstalledPackage, OfTheFirstReleaseIsASingleFile) {
  install("cleansweep.py",
          "params = lambda: {'x': 7}\nreport = lambda loss: print('@sweep', {'loss': loss})\n"
          "seed = trial_dir = keras_callback = lightning_callback = results = epochs = lambda: 'older'");
  EXPECT_EQ(run_trial("print(cleansweep.seed())"), "older");
}

TEST_P(InstalledPackage, OfAnotherProjectKeepsItsSubmodulesAndGainsTheHelpers) {
  install("cleansweep/__init__.py", "from cleansweep.core import own\n__all__ = ['own']");
  install("cleansweep/core.py", "own = 'theirs'");
  install("cleansweep/extra.py", "from .core import own");
  EXPECT_EQ(run_trial("import cleansweep.extra\nprint(own, cleansweep.extra.own)"), "theirs theirs");
}

TEST_P(InstalledPackage, ThatFailsToImportIsReplacedByTheBuiltInOne) {
  install("cleansweep/__init__.py", "import missing_dependency");
  EXPECT_THAT(run_trial(""), AllOf(HasSubstr("missing_dependency"), HasSubstr("the built-in one is used")));
}

TEST_P(InstalledPackage, IsFoundBySpawnedChildrenWithTheHelpers) {
  install("cleansweep/__init__.py", "own = 'theirs'");
  EXPECT_EQ(run_trial(R"(
import multiprocessing
def look(_):
    return cleansweep.own, cleansweep.params()
if __name__ == '__main__':
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        print(*pool.map(look, [0])[0])
)"),
            "theirs {'x': 7}");
}

TEST_P(InstalledPackage, WithTheNameOfOneOfOurFilesIsNotHidden) {
  const std::string names =
      "launch inject preload template check draft script entry import_shim _trial _reporting";
  output_of("for name in " + names + "; do echo 'is_mine = True' > " + site_packages_ + "/$name.py; done");
  EXPECT_EQ(run_trial("print(all(__import__(name).is_mine for name in '" + names + "'.split()))"), "True");
}

INSTANTIATE_TEST_SUITE_P(Start, InstalledPackage,
                         ::testing::Values("", "inject: globals\n", "preload: json\n"), [](const auto& each) {
                           return each.param.empty() ? "Plain" : each.param.substr(0, each.param.find(':'));
                         });

TEST_F(PythonScript, BesideAModuleNamedCleansweepIsStillCheckedAndInjected) {
  folder_.write("cleansweep.py", "own = 'mine'");
  EXPECT_THAT(warnings("inject: globals\nparameters: {x: 7, y: 1}",
                       "import cleansweep\nx = 1\nprint(cleansweep.own, x)"),
              HasSubstr("'y' is not set at the top level"));
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 0"), "mine 7");
}

// Slurm jobs of the earlier release may still be running from its files.
TEST_F(PythonScript, LeavesAnEarlierReleasesFilesAloneAndRepairsItsOwn) {
  write("inject: globals\nparameters: {x: [1, 2]}", "import cleansweep\nx = 0\ncleansweep.report(loss=x)");
  output_of("sweep run s.yaml --set run_cap=1");
  const std::string python = "sweeps.db.d/s/python/";
  output_of(": > $(echo " + python + "*/entry/launch.py)");
  const std::vector<std::string> old_files = {"sweep_launch.py", "helper/cleansweep.py"};
  for (const std::string& file : old_files) folder_.write(python + file, "raise SystemExit('old')");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 1"), R"(@sweep {"loss": 2})");
  for (const std::string& file : old_files) EXPECT_EQ(folder_.read(python + file), "raise SystemExit('old')");
  EXPECT_EQ(output_of("find " + python + " -name '*.tmp'"), "");
}

}  // namespace
}  // namespace sweep::test
