#include <csignal>

#include "support/notebooks.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class NotebookFile : public NotebookProject {
 protected:
  // The notebook must be refused before any trial starts.
  std::string refusal() {
    const Result result = sh("sweep run s.yaml");
    EXPECT_EQ(result.status, 2) << result.err;
    EXPECT_FALSE(fs::exists(folder_ / "sweeps.db.d/s/0"));
    return result.err;
  }
};

TEST_F(NotebookFile, GetsItsConstantsLoopsAndDottedNamesReplaced) {
  folder_.write("settings.py", "base = 0");
  write_notebook({{"# x = 7 %", "", "markdown"},
                  {"from __future__ import annotations\r\nimport asyncio, sys, settings\r\nx = 50"},
                  {"not Python", "", "raw"},
                  {"%%time\nclass CFG:\n    scale: Undefined = 5"},
                  {"raise SystemExit(3)", "skip-execution"},
                  {"1 / 0", "raises-exception"},
                  {"x = 60\nassert sys.argv[1:] == []\nawait asyncio.sleep(0)"},
                  {"for k in [7, 8]:\n    %time loss = (x * CFG.scale\n  % 1000 + k + settings.base)"},
                  {"%time display('shown')\nassert x, 'x = %d' % x\n'hidden';"},
                  {"{'loss': loss}"}},
                 "  CFG.scale: 10\n  k: 3\n  settings.base: 100");
  EXPECT_EQ(run_cleanly(), "113.0 123.0");
  EXPECT_THAT(output_of("sweep logs 0"),
              AllOf(HasSubstr("'shown'"), HasSubstr("Wall time"), Not(HasSubstr("hidden"))));
}

TEST_F(NotebookFile, HasOnlyItsParametersCellReplacedAndWarnsOfOverwrites) {
  write_notebook({{"x = 0\ntwice = 2 * x", "parameters"},
                  {"first = x\nx = 100"},
                  {"print('loss:', first + twice + x)"}});
  const Result check = sh("sweep check s.yaml");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, HasSubstr("x = 2, at n.ipynb, cell 1, line 1"));
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("n.ipynb, cell 2, line 2: warning: this sets 'x' again"));
  EXPECT_EQ(objectives(), "103.0 106.0");
}

TEST_F(NotebookFile, WarnsOfEveryOtherWayToLoseAValue) {
  folder_.write("other.py", "x = 5");
  write_notebook({{"x = 0\nunread = 0"},
                  {"x, y = divmod(9, 2)"},
                  {"from other import *"},
                  {"%run other.py"},
                  {"if len(''):\n    x = 3"},
                  {"x = x + 1"},
                  {"c = {'k': 1}\nc = dict()"},
                  {"%%writefile t.py\nx = 6"}},
                 "  unread: [1, 2]\n  c.k: 1");
  EXPECT_THAT(
      sh("sweep plan s.yaml").err,
      AllOf(HasSubstr("cell 1, line 2: warning: no cell reads 'unread'"), HasSubstr("cell 2, line 1"),
            HasSubstr("cell 3, line 1"), HasSubstr("into %run, which sets 'x'"), HasSubstr("cell 5, line 2"),
            Not(HasSubstr("cell 6")), HasSubstr("cell 7, line 2"), HasSubstr("into %writefile")));
}

TEST_F(NotebookFile, IsRefusedIfItCannotGiveARanking) {
  write_notebook({{"import cleansweep\nparams = xx = 1"}});
  EXPECT_THAT(refusal(), HasSubstr("'x' is not set"));
  write_notebook({{"x = 1"}, {"print(x)\nprint(x"}});
  EXPECT_THAT(refusal(), HasSubstr("n.ipynb, cell 2, line 2: error"));
  write_notebook({{"x = 1"}, {"import cleansweep as cs\ncs.run('n.ipynb', {'x': [x]})"}});
  EXPECT_THAT(refusal(), HasSubstr("cell 2, line 2: error: this starts a sweep"));
  write_notebook({{"x = 1"}, {"%%sweep x=1,2\nprint(x)"}});
  EXPECT_THAT(refusal(), HasSubstr("cell 2, line 1: error: this starts a sweep"));
}

TEST_F(NotebookFile, CannotSweepItselfFromATrial) {
  write_notebook(
      {{"import os\nx = 1\nprint('loss:', x + os.system('sweep run s.yaml --db inner.db') // 256)"}});
  EXPECT_EQ(run_cleanly(), "3.0 4.0");
  EXPECT_THAT(output_of("sweep logs 0"), HasSubstr("a trial of a notebook cannot start a sweep"));
}

TEST_F(NotebookFile, ThatIsBrokenGetsItsLineAndARemedy) {
  write_notebook({{"x = 1"}});
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"{\n\"cells\": [\n<<<<<<< HEAD\n", "n.ipynb:3: it has a merge conflict; resolve"},
           {"{\n\"cells\": [,]}", "n.ipynb:2: this is not valid JSON in UTF-8; repair"},
           {"{\n\"cells\": [", "n.ipynb:2: it is cut short"},
           {"", "n.ipynb: it is empty"},
           {R"({"cells": [{"cell_type": "code", "source": 1}]})", "not a notebook of format 3 or 4"},
           {R"({"cells": []})", "it has no code cell"},
           {R"({"cells": [], "metadata": {"kernelspec": {"language": "R"}}})", "its language is 'R'"}}) {
    fs::last_write_time(folder_.write("n.ipynb", text),
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
    EXPECT_THAT(refusal(), HasSubstr(message));
    EXPECT_THAT(sh("sweep init n.ipynb").err, HasSubstr(message));
  }
  EXPECT_FALSE(fs::exists(folder_ / "sweep.yaml"));
}

TEST_F(NotebookFile, OfFormat3RunsWithAByteOrderMarkAndNanInItsOutputs) {
  write_notebook({});
  folder_.write("n.ipynb",
                "\xEF\xBB\xBF"
                R"json({"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "heading", "source": "é"},
{"cell_type": "code", "outputs": [NaN,
-Infinity
], "input": ["x = 0\n", "print('loss:', x)"]}]}]})json");
  EXPECT_EQ(run_cleanly(), "1.0 2.0");
}

TEST_F(NotebookFile, NamesTheCellThatFails) {
  write_notebook({{"Title", "", "markdown"},
                  {"x = 0\ndef train():\n    return 1 / (x - 1)"},
                  {"%%time\nprint('loss:', train())"}});
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(sql("SELECT group_concat(state) FROM trials"), "failed,completed");
  EXPECT_THAT(sql("SELECT error_tail FROM attempts"),
              AllOf(HasSubstr("File \"n.ipynb, cell 2\", line 3, in train\n    return 1 / (x - 1)"),
                    HasSubstr("n.ipynb, cell 3, line 2: error: ZeroDivisionError"), Not(HasSubstr(".py\""))));
  EXPECT_THAT(sh("sweep rerun 0").err, HasSubstr("print('loss:', train())"));
}

TEST_F(NotebookFile, NeedsIPythonOnlyForMagicsThatDoSomething) {
  output_of("python3 -m venv --without-pip bare");
  const std::string bare = "command: [bare/bin/python, n.ipynb]";
  write_notebook({{"x = 0\nopen('ran', 'w')"}, {"!echo {x}"}}, bare);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("n.ipynb, cell 2, line 1"), HasSubstr("-m pip install ipython")));
  // Behind a wrapper only the trial can tell, and it does so before the first cell.
  EXPECT_THAT(sh("sweep run s.yaml --db other.db --set 'command=env bare/bin/python n.ipynb'").err,
              HasSubstr("n.ipynb, cell 2 has a magic or a shell line that needs IPython"));
  EXPECT_FALSE(fs::exists(folder_ / "ran"));

  write_notebook(
      {{"%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n!pip install -q no-such-package"},
       {"x = 0\nprint?\nprint('loss:', x)"}},
      bare);
  EXPECT_THAT(sh("sweep run s.yaml").err,
              HasSubstr("cell 1, line 4: warning: trials skip the lines that install"));
  EXPECT_EQ(objectives(), "1.0 2.0");
}

TEST_F(NotebookFile, StartsWarmInItsOwnFolderWithAConfigFile) {
  folder_.write("slow.py", "import os\nbase = int(os.environ['BASE'])");
  folder_.write("c.json", R"({"power": 0})");
  write_notebook({{"%env BASE=100"},
                  {"import json, slow\nx = 0\npower = 10 ** json.load(open('c.json'))['power']"},
                  {"print('loss:', slow.base + x * power)"}},
                 "  power: 1\npreload: slow\ncwd: trial\nconfig_file: c.json\nsnapshot: true");
  EXPECT_EQ(run_cleanly(), "110.0 120.0");
  EXPECT_EQ(sql("SELECT DISTINCT warm FROM attempts"), "1");
}

TEST_F(NotebookFile, IsDraftedIntoAFileThatRunsBesideItsData) {
  folder_.write("work/data.txt", "3");
  folder_.write("work/n.ipynb", notebook_of({{"%matplotlib inline\nunits = 5"},
                                             {"lr = 0.01\nname = 'a'", "parameters"},
                                             {"val_loss = lr * int(open('data.txt').read())\n"
                                              "print(f'val_loss: {val_loss}')"}}));
  output_of("sweep init work/n.ipynb");
  EXPECT_THAT(folder_.read("sweep.yaml"), AllOf(HasSubstr("name: a"), Not(HasSubstr("units"))));
  EXPECT_THAT(output_of("sweep check sweep.yaml"), HasSubstr("No problem found"));
  output_of("sweep run sweep.yaml");
  EXPECT_EQ(sql("SELECT count(DISTINCT objective) FROM trials"), "3");
}

TEST_F(NotebookFile, IsLeftToAnotherToolThatTheCommandNames) {
  folder_.write("tool.py", "import sys\nprint('loss:', sys.argv[2][4:])");
  write_notebook({{"raise SystemExit(1)"}}, "command: python3 -m tool ${program} ${args}");
  EXPECT_EQ(run_cleanly(), "1.0 2.0");
}

// The first trial waits for the file `go`, so that the notebook can be saved in mid-sweep.
class SavedNotebook : public NotebookFile {
 protected:
  static std::vector<NotebookCell> cells(const std::string& loss) {
    return {
        {"import os, time\nx = 0\nopen('waiting', 'w')\nwhile not os.path.exists('go'): time.sleep(0.02)"},
        {"print('loss:', " + loss + ")"}};
  }

  Job& start_sweep(const std::string& settings) {
    write_notebook(cells("x"), settings);
    Job& run = start("sweep run s.yaml");
    EXPECT_TRUE(wait_for_file("waiting"));
    return run;
  }
};

TEST_F(SavedNotebook, CountsAsChangedOnlyIfItsCodeIs) {
  Job& run = start_sweep("preload: json");
  std::vector<NotebookCell> saved = cells("x");
  saved.insert(saved.end(), {{"Notes", "", "markdown"}, {""}});
  folder_.write("n.ipynb", notebook_of(saved, "loss: 9"));
  folder_.write("go", "");
  EXPECT_THAT(run.wait().err, HasNoWarning());
  EXPECT_EQ(run_cleanly("--set parameters.x=[1,2,3]"), "1.0 2.0 3.0");

  folder_.write("n.ipynb", notebook_of(cells("10 * x")));
  EXPECT_THAT(sh("sweep run s.yaml --set parameters.x=[1,2,3,4]").err,
              HasSubstr("n.ipynb changed between trials"));
  EXPECT_EQ(objectives(), "1.0 2.0 3.0 40.0");
}

TEST_F(SavedNotebook, IsResumedFromItsSnapshot) {
  Job& run = start_sweep("snapshot: true");
  run.signal(SIGINT);
  run.wait();
  folder_.write("n.ipynb", notebook_of(cells("10 * x")));
  folder_.write("go", "");
  EXPECT_THAT(sh("sweep resume").err, HasNoWarning());
  EXPECT_EQ(objectives(), "1.0 2.0");
  EXPECT_EQ(output_of("sweep rerun 1"), "loss: 2");

  folder_.write("n.ipynb", notebook_of(cells("x"), std::string(100'000, 'o')));
  EXPECT_EQ(run_cleanly("--set parameters.x=[1,2,3]"), "1.0 2.0 3.0");
  EXPECT_EQ(output_of("find sweeps.db.d -name n.ipynb -size -10k | wc -l"), "1");
}

}  // namespace
}  // namespace sweep::test
