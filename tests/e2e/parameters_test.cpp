#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

// Each test runs with a plain start, and forked from a template.
class Parameters : public Project, public ::testing::WithParamInterface<std::string> {
 protected:
  void write(const std::string& settings, const std::string& script) {
    folder_.write("s.yaml", "program: t.py\n" + GetParam() + settings + "\n");
    folder_.write("t.py", script);
  }

  // Returns what trial 0 printed.
  std::string run(const std::string& settings, const std::string& script) {
    write(settings, script);
    const Result result = sh("rm -rf sweeps.db*; sweep run s.yaml");
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, HasNoWarning());
    return output_of("sweep logs 0");
  }

  std::string refusal(const std::string& settings, const std::string& script = "") {
    write(settings, script);
    const Result result = sh("sweep run s.yaml");
    EXPECT_EQ(result.status, 2);
    return result.err;
  }

  // Debian's modules, such as PyYAML, are for the system's Python.
  void SetUp() override { variables_["PATH"] = (build_folder() / "bin").string() + ":/usr/bin:/bin"; }
};

TEST_P(Parameters, ReachClassesDictionariesAndFunctions) {
  EXPECT_EQ(run("inject: globals\nparameters: {CFG.lr: 1e-5, CFG.Inner.n: 2, Data.sizes: [[3]], Data.shape: "
                "[[4, 5]], "
                "Data.tag: x, Net.width: 7, Net.rate: 8, config.opt.lr: 9, train.lr: 10, "
                "train.own: 11}",
                R"(
from dataclasses import dataclass, field
class CFG:
    lr = 0.1
    doubled = 2 * lr
    class Inner:
        n = 0
CFG.lr = 0.3
@dataclass(frozen=True)
class Data:
    tag: str = 'a'
    sizes: list = field(default_factory=list)
    shape: tuple = field(default=(1, 2))
class Net:
    def __init__(self, width=1):
        self.width, self.rate = width * 2, 0.5
config = dict(opt={'lr': 1, 'kept': True})
config['opt']['lr'] = config['opt']['lr'] + 1
def train(data, lr=1):
    own = 0
    return lr, own
print(CFG.lr, CFG.doubled, CFG.Inner.n, Data('b'), vars(Net()), config, train(0), train(0, 5), train(0, lr=5))
)"),
            "1e-05 2e-05 2 Data(tag='x', sizes=[3], shape=(4, 5)) {'width': 14, 'rate': 8} "
            "{'opt': {'lr': 10, 'kept': True}} (10, 11) (10, 11) (10, 11)");
}

TEST_P(Parameters, ReachModulesBesideTheScriptAndLeaveNoBytecodeOfTheirs) {
  folder_.write("settings.py", "lr = 1\nscaled = lr * 10\nclass CFG:\n    n = 1\n");
  folder_.write("lib/__init__.py", "");
  folder_.write("lib/loop.py", "def train(rate=1):\n    return rate\n");
  const std::string script =
      "import settings as s\nfrom settings import CFG\nfrom lib.loop import train\nprint(s.scaled, CFG.n, "
      "train(rate=0))";
  EXPECT_EQ(run("inject: globals\nparameters: {settings.lr: 2, CFG.n: 3, lib.loop.train.rate: 4}", script),
            "20 3 4");
  EXPECT_EQ(output_of("python3 t.py"), "10 1 0");
  EXPECT_EQ(run("inject: globals\nparameters: {settings.lr: 5}", script), "50 1 0");
}

TEST_P(Parameters, ReplaceTheConstantsThatWouldOverrideThem) {
  folder_.write("lib.py", "def train(lr=1):\n    return lr\n");
  EXPECT_EQ(run("inject: globals\nparameters: {C.a: 7, C.b: 7, C.sizes: [[7]], C.fit.lr: 7, d.lr: 7, "
                "lib.train.lr: 7}",
                R"(
from dataclasses import dataclass
from lib import train
@dataclass
class C:
    a: int = 1
    b: int = 1
    sizes = [1]
    def __post_init__(self): self.b = 2
    def fit(self, lr=1): return lr
d = {'lr': 1}
d.update({'lr': 2})
def main():
    c = C()
    c.a = 2
    print(c.a, c.b, c.sizes, c.fit(lr=2), d['lr'], train(2))
main()
)"),
            "7 7 [7] 7 7 7");
}

TEST_P(Parameters, InAModuleReachOtherPythonsThatImportIt) {
  folder_.write("settings.py", "n = 1");
  EXPECT_EQ(run("inject: globals\nparameters: {settings.n: 7}",
                "import settings, subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import settings; "
                "print(settings.n)'])"),
            "7");
}

TEST_P(Parameters, InANestedGroupReplaceTheWholeDictionaryWithAWarning) {
  write("inject: globals\nparameters: {d: {parameters: {a: 7}}}", "d = {'a': 1, 'b': 2}\nprint(d)");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("name them with dots"));
  EXPECT_EQ(output_of("sweep logs 0"), "{'a': 7}");
}

TEST_P(Parameters, InAFileThatTheScriptNeverOpensGetAWarningThatStays) {
  folder_.write("c.json", R"({"x": 0})");
  folder_.write("other/c.json", R"({"x": 5})");
  write("config_file: c.json\nparameters: {x: [1, 2]}",
        "import json, os\nos.chdir('other')\nprint('loss:', json.load(open('c.json'))['x'] + os.getpid())");
  const Result check = sh("sweep check s.yaml");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, HasSubstr("never opened c.json"));
  EXPECT_THAT(output_of("sweep run s.yaml; sweep status"), HasSubstr("Trials 0-1: it never opened c.json"));
}

TEST_P(Parameters, ReachAScriptThatStartsItselfAgain) {
  EXPECT_EQ(run("inject: globals\nparameters: {n: 7}",
                "import subprocess, sys\nn = 1\nif sys.argv[1:]: print(n)\n"
                "else: subprocess.run([sys.executable, '-u', __file__, 'second'])"),
            "7");
}

TEST_P(Parameters, ThatMatchNothingAreRefusedWithTheNearNames) {
  folder_.write("settings.py", "lr = 1");
  const std::string script = "import settings\nclass CFG:\n    lr = 1\n    epochs = 2";
  EXPECT_THAT(refusal("inject: globals\nparameters: {CFG.lrr: [1, 2]}", script),
              AllOf(StartsWith("s.yaml:"), HasSubstr("'CFG.lr' or 'settings.lr'")));
  EXPECT_THAT(refusal("inject: globals\nparameters: {lr: [1, 2]}", script), HasSubstr("'CFG.lr'"));
  folder_.write("c.yaml", "model: {lr: 1}\nepochs: 2");
  EXPECT_THAT(refusal("config_file: c.yaml\nparameters: {lr: [1, 2]}"),
              HasSubstr("did you mean 'model.lr'?"));
  EXPECT_FALSE(folder_.has("sweeps.db"));
}

TEST_P(Parameters, ThatTheCodeSetsAgainGetAWarning) {
  write("inject: globals\nparameters: {train.lr: [1, 2]}", "def train(lr=1): pass\nrate = 3\ntrain(lr=rate)");
  EXPECT_THAT(sh("sweep plan s.yaml").err,
              StartsWith("t.py:3:1: warning: injection does not reach this 'train.lr'"));
  folder_.write("setup.py", "from t import C\nC.lr = 2");
  for (const char* code : {"if big: C.lr = 2", "class D(C):\n    lr = 2", "c = C()\nc.lr = args.lr",
                           "C(**{'lr': 2})", "given = {'lr': 2}\nC(**given)", "import setup"}) {
    write("inject: globals\nparameters: {C.lr: [1, 2]}", std::string("class C:\n    lr = 1\n") + code);
    EXPECT_THAT(sh("sweep plan s.yaml").err, HasSubstr("does not reach this 'C.lr'")) << code;
  }
}

TEST_P(Parameters, AreWrittenIntoYamlThatKeepsTheMeaningOfAllElse) {
  const std::string original = R"(# A comment.
base: &base {lr: &lr 0.1, flag: on, quoted: 'on', text: 1e-3, empty: , pair: !!python/tuple [1, 2]}
same_lr: *lr
other: {<<: *base, own: "a: b"}
copy: *base
layers: [{units: 1}, {units: 2}, []]
note: |
  two
  lines é
1: .inf
)";
  folder_.write("conf/c.yaml", original);
  EXPECT_EQ(run("config_file: conf/c.yaml\nparameters: {base.lr: 1e-5, other.text: 'no', copy.pair: [[3]], "
                "layers.1.units: [null]}",
                R"(
import pathlib, sys, yaml
got = yaml.full_load((pathlib.Path(__file__).parent / 'conf' / 'c.yaml').read_bytes())
base = dict(lr=1e-5, flag=True, quoted='on', text='1e-3', empty=None, pair=(1, 2))
wanted = {'base': base, 'same_lr': 1e-5, 'other': {**base, 'text': 'no', 'own': 'a: b'}, 'copy': {**base, 'pair': (3,)},
          'layers': [{'units': 1}, {'units': None}, []], 'note': 'two\nlines \xe9\n', 1: float('inf')}
print(got == wanted or got, sys.argv)
open('conf/c.yaml', 'w').write('spoilt')
)"),
            "True ['t.py']");
  EXPECT_EQ(folder_.read("conf/c.yaml"), original);
}

TEST_P(Parameters, AreWrittenIntoJsonAndToml) {
  const std::string parameters = "\nparameters: {z.lr: 1e-5, z.name: 'a\"b', a.1: [[1, true]]}";
  const std::string wanted = R"({'z': {'é': 'é', 'lr': 1e-05, 'name': 'a"b'}, 'a': [1, [1, True]]})";
  folder_.write("c.json", "\uFEFF{\"z\": {\"é\": \"é\", \"lr\": 1, \"name\": \"\"},\r\n \"a\": [1, 2]}");
  EXPECT_EQ(run("config_file: c.json" + parameters, "import json\nprint(json.load(open('c.json')))"), wanted);
  folder_.write("c.toml",
                "\uFEFFz = {\"é\" = 'é', lr = 1_0.0, name = \"\"\"\r\nx\"\"\"} # c\r\na = [1,\r\n  2]");
  EXPECT_EQ(run("config_file: c.toml\ncommand: python3 t.py ${config_file}" + parameters,
                "import sys, tomllib\nprint(tomllib.load(open(sys.argv[1], 'rb')))"),
            wanted);
}

TEST_P(Parameters, AreRefusedForAFileThatCannotTakeThem) {
  folder_.write("c.toml", "[t]\nx = 1");
  EXPECT_THAT(refusal("config_file: c.toml\nparameters: {t.x: [1, null]}"), HasSubstr("TOML has no null"));
  folder_.write("c.toml", "[t]\nx = ");
  EXPECT_THAT(refusal("config_file: c.toml\nparameters: {}"), StartsWith("c.toml:2:"));
  folder_.write("c.json", "{\n\"x\": 1,\n}");
  EXPECT_THAT(refusal("config_file: c.json\nparameters: {}"), StartsWith("c.json:3:1:"));
  for (const std::string& endless : {std::string("a: &a [*a]"), std::string(100'000, '[')}) {
    folder_.write("c.yaml", endless);
    EXPECT_THAT(refusal("config_file: c.yaml\nparameters: {}"), StartsWith("c.yaml:1:"));
  }
}

TEST_P(Parameters, MayHoldTheTrialsMacrosAndBeComputed) {
  const std::string printed =
      run("repeats: 2\nparameters: {seed: '${trial_seed}', out: [['${trial}/${a.b}']], n: 4, lr: {compute: n "
          "/ 8.0}}",
          "import os, sys\nprint(sys.argv[1:], os.environ['SWEEP_PARAMS'])");
  const std::string seed = sql("SELECT trial_seed FROM trials WHERE trial = 0");
  EXPECT_EQ(printed, "['--seed=" + seed + R"(', "--out=['0/${a.b}']", '--n=4', '--lr=0.5'] {"seed": )" +
                         seed + R"(, "out": ["0/${a.b}"], "n": 4, "lr": 0.5})");
  EXPECT_EQ(sql("SELECT DISTINCT params ->> 'seed', params ->> 'lr' FROM trials"), "${trial_seed}|0.5");
  EXPECT_EQ(output_of("sweep rerun 0"), printed);
  EXPECT_THAT(sh("sweep run s.yaml --set 'parameters.lr.compute=n * 0.125'").err,
              HasSubstr("nothing is left"));
}

INSTANTIATE_TEST_SUITE_P(Start, Parameters, ::testing::Values("", "preload: json\n"),
                         [](const auto& each) { return each.param.empty() ? "Cold" : "Warm"; });

class PreloadedSettings : public Project {};

TEST_F(PreloadedSettings, MakeTrialsStartCold) {
  folder_.write("c.json", R"({"m": 0})");
  folder_.write("t.py", "import injected, reader\nprint(injected.n, reader.m)");
  folder_.write("injected.py", "n = 0");
  folder_.write("reader.py", "import json\nm = json.load(open('c.json'))['m']");
  folder_.write("s.yaml",
                "program: t.py\ninject: globals\nconfig_file: c.json\nparameters: {injected.n: 1, m: 2}");
  for (const std::string module : {"injected", "reader"}) {
    EXPECT_THAT(sh("sweep run s.yaml --sweep " + module + " --set preload=" + module).err,
                HasSubstr("trials start cold"));
    EXPECT_EQ(output_of("sweep logs 0"), "1 2");
  }
}

}  // namespace
}  // namespace sweep::test
