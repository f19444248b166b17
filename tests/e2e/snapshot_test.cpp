#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

// Trial 1 waits for the file `go`, so that the code can be edited in mid-sweep.
class EditedCode : public Project {
 protected:
  Job& start_sweep(const std::string& settings) {
    folder_.write("s.yaml", "program: t.py\nmetric: loss\nparameters: {x: [1, 2, 3]}\n" + settings);
    folder_.write("pkg/settings.py", "scale = 1\ndef fail():\n    return 1 / 0\n");
    folder_.write("unused.py", "");
    folder_.write("more.yaml", "0");
    folder_.write("data/offset.txt", "0");
    folder_.write("t.py", R"(import os, pathlib, sys, time
from pkg import settings
x = int(sys.argv[1][4:])
offset = int(open('data/offset.txt').read()) + int((pathlib.Path(__file__).parent / 'data/offset.txt').read_text())
if x == 2:
    open('waiting', 'w')
    while not os.path.exists('go'): time.sleep(0.02)
if os.path.exists('fail'): settings.fail()
print('loss:', x * settings.scale + offset + int(open('more.yaml').read()))
)");
    Job& run = start("sweep run s.yaml");
    EXPECT_TRUE(wait_for_file("waiting"));
    return run;
  }
  std::string objectives() { return sql("SELECT group_concat(objective, ' ') FROM trials"); }
};

TEST_F(EditedCode, GetsAWarningThatStays) {
  Job& run = start_sweep("");
  output_of("echo 'scale = 100' > pkg/settings.py; echo edited > unused.py; touch go");
  const std::string warning =
      "pkg/settings.py changed between trials, so their results may not compare. The trials of each version: "
      "0-1; 2.";
  EXPECT_THAT(run.wait().err, AllOf(HasSubstr(warning), Not(HasSubstr("unused"))));
  for (const std::string command : {"top", "status", "doctor"})
    EXPECT_THAT(output_of("sweep " + command + " 2>&1"), HasSubstr(warning));
  EXPECT_EQ(sql("SELECT code_hashes ->> '$.\"pkg/settings.py\"' FROM attempts WHERE trial = 2"),
            output_of("sha256sum pkg/settings.py | cut -c1-64"));
  EXPECT_THAT(sh("sweep rerun 0").err, HasSubstr("pkg/settings.py has changed"));
}

class Snapshots : public EditedCode, public ::testing::WithParamInterface<std::string> {};

TEST_P(Snapshots, KeepEditsOutOfTheRunItsResumeAndItsReruns) {
  Job& run = start_sweep("snapshot: true\n" + GetParam());
  output_of("rm -r pkg/settings.py; echo 50 > more.yaml; echo 'raise SystemExit(9)' > t.py");
  run.signal(SIGINT);
  run.wait();
  output_of("rm t.py; echo 10 > data/offset.txt; touch go");
  const Result resumed = sh("sweep resume");
  EXPECT_THAT(resumed.err, HasNoWarning());
  EXPECT_EQ(objectives(), "1.0 22.0 23.0");
  EXPECT_EQ(output_of("cd sweeps.db.d/s/code/* && find . -type f | sort | xargs"),
            "./more.yaml ./pkg/settings.py ./s.yaml ./t.py ./unused.py");
  folder_.write("fail", "");
  EXPECT_THAT(sh("sweep rerun 0").err,
              AllOf(HasSubstr("File \"" + (folder_ / "pkg/settings.py").string() + "\", line 3"),
                    HasSubstr("return 1 / 0"), Not(HasSubstr("launch.py\", line"))));
}

INSTANTIATE_TEST_SUITE_P(Start, Snapshots, ::testing::Values("", "preload: json\n"),
                         [](const auto& each) { return each.param.empty() ? "Cold" : "Warm"; });

TEST_F(EditedCode, IsCopiedAnewByTheNextRunWhileRerunKeepsEachTrialsCopy) {
  folder_.write("go", "");
  start_sweep("snapshot: true\nrun_cap: 2").wait();
  const Result second = sh("echo 'scale = 100' > pkg/settings.py; sweep run s.yaml --set run_cap=3");
  EXPECT_THAT(second.err, HasSubstr("pkg/settings.py changed between trials"));
  EXPECT_EQ(objectives(), "1.0 2.0 300.0");
  EXPECT_EQ(output_of("sweep rerun 0"), "loss: 1");
  const Result gone = sh("rm -r sweeps.db.d/s/code; sweep resume");
  EXPECT_EQ(gone.status, 3);
  EXPECT_THAT(gone.err, HasSubstr("is gone"));
}

TEST_F(EditedCode, ThatAShellScriptStartsIsFrozenTooAndFindsItsData) {
  folder_.write("run/s.yaml", "command: sh ../src/t.sh\nsnapshot: true\nparameters: {}");
  folder_.write("src/t.sh", "cat \"$(dirname \"$0\")/data.txt\"; python3 ../src/t.py");
  folder_.write("src/t.py", "print('old')");
  folder_.write("src/data.txt", "data ");
  output_of("sweep run run/s.yaml && echo > src/t.sh && echo > src/t.py");
  EXPECT_EQ(output_of("sweep rerun 0"), "data old");
  output_of("sweep delete --sweep s --yes");
  EXPECT_EQ(folder_.read("src/data.txt"), "data ");
}

TEST_F(EditedCode, ThatTheTrialWritesItselfIsReadBack) {
  folder_.write("current.yaml", "left over");
  folder_.write("t.py",
                "import os\nprint(open('current.yaml').read().strip())\n"
                "print('renamed', file=open('new', 'w'), flush=True)\nos.replace('new', 'current.yaml')\n"
                "print(open('current.yaml').read().strip())");
  write_sweep("snapshot: true\nparameters: {x: 7}", "echo $x > current.yaml; python3 t.py");
  EXPECT_EQ(output_of("sweep run s.yaml > /dev/null; sweep logs 0"), "7\nrenamed");
  folder_.write("p.yaml", "program: t.py\nsnapshot: true\nparameters: {}");
  EXPECT_EQ(output_of("echo old > current.yaml; sweep run p.yaml > /dev/null; sweep logs 0"), "old\nrenamed");
}

TEST_F(EditedCode, OutsideTheFolderOrInASettingsFileIsNoticedToo) {
  folder_.write("run/s.yaml", "program: t.py\nparameters: {x: [1, 2]}");
  folder_.write("run/t.py",
                "import sys, tomllib\nsys.path.append('..')\nimport model\ntomllib.load(open('c.toml', "
                "'rb')), sys.argv");
  output_of(
      "touch -d yesterday model.py run/c.toml; sweep run run/s.yaml --set run_cap=1; echo a=1 | tee model.py "
      "run/c.toml; "
      "touch -d '1 hour ago' model.py run/c.toml");
  EXPECT_THAT(sh("sweep run run/s.yaml").err, HasSubstr("../model.py, c.toml changed between trials"));
}

TEST_F(EditedCode, LeavesOutEnvironmentsAndResultsAndHasALimit) {
  write_sweep("snapshot: true\nparameters: {x: 1}", "true");
  for (const char* file :
       {"env/pyvenv.cfg", "env/a.py", "outputs/c.yaml", ".hidden/a.py", "runs/__init__.py"})
    folder_.write(file, "");
  output_of("sweep run s.yaml && sweep run s.yaml");
  EXPECT_EQ(output_of("cd sweeps.db.d/s/code/* && find . -type f | sort | xargs"),
            "./runs/__init__.py ./s.yaml ./trial.sh");
  const Result refused = sh("truncate -s 65M huge.py; sweep run s.yaml");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("limit of 64"), HasSubstr("huge.py")));
}

TEST_F(EditedCode, ThatIsNotCommittedIsRecorded) {
  write_sweep("parameters: {x: 1}", "true");
  output_of(
      "git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a && "
      "echo '# not committed' >> trial.sh && sweep run s.yaml");
  EXPECT_THAT(sql("SELECT git_diff FROM runs JOIN attempts USING (sweep, run)"),
              HasSubstr("+# not committed"));
}

}  // namespace
}  // namespace sweep::test
