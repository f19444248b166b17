#include "support/notebooks.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

// Real IPython and Matplotlib, from the environment that `scripts/test --all` makes.
class NotebookMagics : public NotebookProject {
 protected:
  void SetUp() override {
    const auto prefix = environment_variable("CLEANSWEEP_FRAMEWORKS");
    if (!prefix) GTEST_SKIP() << "IPython is run by scripts/test --all";
    variables_["PATH"] = *prefix + "/bin:" + variables_["PATH"];
    variables_["IPYTHONDIR"] = folder_ / ".ipython";
  }
};

TEST_F(NotebookMagics, RunWithTheTrialsValues) {
  folder_.write("helper.py", "from_helper = 1000");
  write_notebook(
      {{"%matplotlib inline\n%load_ext autoreload\nimport asyncio, os\nimport matplotlib.pyplot as plt"},
       {"%%capture captured\nx = 0\nprint('quiet', x)\n!echo quiet too\nawait asyncio.sleep(0)"},
       {"assert captured.stdout == f'quiet {x}\\nquiet too\\n'\n%run helper.py"},
       {"def echo(word):\n    !echo said {word} \\\n      twice\n    lines = !echo $word\n    return "
        "lines[0]"},
       {"!mkdir out{x}\n%cd -q out{x}\n%env TENS={x}0"},
       {"%%writefile made.py\nhundreds = 100"},
       {"%%bash\necho $TENS > tens.txt"},
       {"ls"},
       {"plt.plot([x])\nplt.show()\nassert not plt.get_fignums()\nplt.plot([x])\ndisplay({'shown'})"},
       {"%%time\nimport made\nassert not plt.get_fignums()\n"
        "print('loss:', int(echo(x)) + int(open('tens.txt').read()) + made.hundreds + from_helper)"}},
      "preload: [IPython, matplotlib.pyplot]\nsnapshot: true");
  EXPECT_EQ(run_cleanly(), "1111.0 1122.0");
  EXPECT_THAT(output_of("sweep logs 1"), AllOf(HasSubstr("said 2 twice"), HasSubstr("tens.txt"),
                                               HasSubstr("{'shown'}"), Not(HasSubstr("quiet"))));
  EXPECT_THAT(sql("SELECT DISTINCT code_hashes FROM attempts"), HasSubstr("helper.py"));
}

TEST_F(NotebookMagics, ThatFailFailTheTrial) {
  folder_.write("bad.py", "raise KeyError('in the helper')");
  write_notebook({{"x = 0\nprint('loss:', x)"},
                  {"%%capture\nassert x != 1, 'captured'"},
                  {"if x == 2:\n    %run bad.py"},
                  {"%%bash -s {x}\n[ $1 != 3 ]"},
                  {"if x == 4:\n    %no_such_magic"},
                  {"!python -c 'exit({x} == 5)'"},
                  {"!exit 7"}},
                 "preload: IPython\nmax_failures: 10");
  const Result result = sh("sweep run s.yaml --set parameters.x=[1,2,3,4,5,6]");
  EXPECT_THAT(result.err, HasSubstr("`!exit 7` exited with status 7"));
  EXPECT_EQ(sql("SELECT trial FROM attempts WHERE state = 'completed' AND warm"), "5");
  EXPECT_THAT(sql("SELECT error_tail FROM attempts"),
              AllOf(HasSubstr("cell 2, line 2: error: AssertionError: captured"),
                    HasSubstr("cell 3, line 2: error: KeyError: 'in the helper'"),
                    HasSubstr("cell 4, line 1: error: CalledProcessError"),
                    HasSubstr("cell 5, line 2: error: UsageError"),
                    HasSubstr("cell 6, line 1: error: CalledProcessError"), Not(HasSubstr("IPython/"))));
}

}  // namespace
}  // namespace sweep::test
