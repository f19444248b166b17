#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "support/notebooks.h"
#include "support/slow_lines.h"

namespace sweep::test {
namespace {

// These trials sleep where others compute, so that a busy machine changes their times little.
constexpr const char* kShards = R"(import time
def read_shard(epoch):
    if epoch >= 5:
        time.sleep(
            0.25)
    time.sleep(0.001)
)";

constexpr const char* kEpochLoop = R"(
for epoch in range(1, 9):
    time.sleep(0.06)
    read_shard(epoch)
    print("epoch", epoch, "loss", 1 / epoch)
)";

class Profiling : public Project {
 protected:
  Profiling() {
    folder_.write("data.py", kShards);
    write_script(std::string("from data import read_shard") + kEpochLoop);
  }

  void write_script(const std::string& text) { folder_.write("t.py", "import sys, time; sys.argv\n" + text); }

  std::string slow_line(const std::string& settings = "program: t.py") {
    folder_.write("s.yaml", settings + "\nparameters: {x: 1}");
    output_of("rm -rf sweeps.db*; sweep run s.yaml");
    return slow_line_in(json_of("sweep doctor"));
  }

  // CPython gives a call over several lines its first line, or in 3.8 its last.
  static auto is_the_shard() { return ::testing::MatchesRegex("read_shard data.py:[45]"); }
};

TEST_F(Profiling, AFindingNamesTheLineThatGrewInEveryView) {
  folder_.write("s.yaml", "program: t.py\nmetric: loss\nparameters: {x: 1}");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("Where: `read_shard` (data.py:4)"));
  const Fields line = field(worst_finding(json_of("sweep doctor")), "where").items().at(0).fields();
  EXPECT_LT(field(line, "normal_seconds").real(), 0.05);
  EXPECT_GT(field(line, "slow_seconds").real(), 0.15);
  EXPECT_THAT(output_of("sweep show 0"), HasSubstr("It is reached from t.py:5."));

  const Fields row = json_of("sweep profile 0 -o trace.json").items().at(0).fields();
  EXPECT_EQ(field(row, "name").argument(), "read_shard");
  EXPECT_GT(field(row, "slow_seconds").real(), 0.15);
  EXPECT_THAT(output_of("sweep profile 0"), ::testing::ContainsRegex("<module> .* t.py:4 +time.sleep"));
  EXPECT_THAT(output_of("python3 " SOURCE_FOLDER "/tests/support/check_trace.py trace.json"),
              HasSubstr("read_shard (data.py:4)"));
  const Result without_framework = sh("sweep profile 0 --ops");
  EXPECT_EQ(without_framework.status, 1);
  EXPECT_THAT(without_framework.err, HasSubstr("No operations were recorded"));

  output_of("sweep delete --sweep s -y");
  EXPECT_EQ(sql("SELECT count(*) FROM profile_record"), "0");
}

TEST_F(Profiling, FindsPythonBehindAShellWithoutItsSiteModule) {
  EXPECT_THAT(slow_line("command: [sh, -c, 'sleep 0.1; python3 -S t.py; true']"), is_the_shard());
}

TEST_F(Profiling, NamesANotebooksCell) {
  folder_.write("n.ipynb", notebook_of({{"x = 1"}, {kShards}, {kEpochLoop}}));
  EXPECT_EQ(slow_line("program: n.ipynb"), "read_shard n.ipynb, cell 2:4");
}

TEST_F(Profiling, FollowsAWaitIntoProcessesAndThreadsButNotIntoAHeartbeat) {
  for (const char* pool : {"ProcessPoolExecutor", "ThreadPoolExecutor"}) {
    write_script(fmt::format(R"(import concurrent.futures, threading, data
def heartbeat():
    while True: time.sleep(0.01)
def read_shard(epoch):
    pool.submit(data.read_shard, epoch).result()
pool = concurrent.futures.{}(1)
read_shard(0)
threading.Thread(target=heartbeat, daemon=True).start(){})",
                             pool, kEpochLoop));
    EXPECT_THAT(slow_line(), is_the_shard()) << pool;
    EXPECT_THAT(output_of("sweep doctor"),
                ::testing::AllOf(HasSubstr("in a worker"), Not(HasSubstr("heartbeat"))));
  }
}

TEST_F(Profiling, AMonitorALauncherOrAPollingLoopIsNotBlamed) {
  const std::string training = R"(from data import read_shard
def train():
    for epoch in range(-25, 11):
        time.sleep(0.04)
        time.sleep(0.04)
        read_shard(epoch)
        print("epoch", epoch + 26, "loss 0.5")
)";
  write_script(training + "train()");
  folder_.write("monitor.py", "import time\ndef poll(): time.sleep(60)\npoll()");
  folder_.write(
      "launch.py",
      "import subprocess, sys\nfor line in subprocess.Popen([sys.executable, 't.py'], stdout=-1).stdout:\n"
      "    print(line.decode(), end='')");
  EXPECT_THAT(slow_line("command: [sh, -c, 'python3 monitor.py & sleep 0.2; python3 t.py']"), is_the_shard());
  EXPECT_THAT(slow_line("program: launch.py"), is_the_shard());
  write_script(training +
               "import threading\nthread = threading.Thread(target=train)\nthread.start()\n"
               "while thread.is_alive(): time.sleep(0.1)");
  EXPECT_THAT(slow_line(), is_the_shard());
}

TEST_F(Profiling, ARunOfStepsIsComparedByWindow) {
  write_script(R"(def train_epoch(step):
    if step > 100: time.sleep(0.04)
for step in range(1, 140):
    time.sleep(0.01)
    train_epoch(step)
    print('@sweep {"step": %d, "loss": 1}' % step))");
  EXPECT_EQ(slow_line(), "train_epoch t.py:3");
  EXPECT_THAT(output_of("sweep doctor"),
              ::testing::ContainsRegex("`train_epoch` .t.py:3., in `time.sleep`: .* a step"));
}

TEST_F(Profiling, OffAndOtherLanguagesLeaveWhereEmpty) {
  write_sweep("", "for n in 1 2 3 4 5 6 7 8; do sleep 0.05; [ $n -lt 5 ] || sleep 0.3; report $n 1; done");
  for (const char* settings : {"program: trial.sh", "program: t.py\nprofile: off"}) {
    EXPECT_THAT(slow_line(settings), HasSubstr(R"("where": [])"));
    EXPECT_THAT(sh("sweep profile 0").err, HasSubstr("has no samples"));
  }
  EXPECT_THAT(sh("sweep plan s.yaml --set profile=always").err, HasSubstr("auto"));
}

// The script runs under each Python at hand. It has its own tracer, timer and children, and checks that it
// has nothing of ours.
TEST_F(Profiling, ReadsEveryPythonAndChangesNothingInIt) {
  folder_.write("d\u00E4ta\u4E2D.py", std::string(300, '\n') + kShards);
  write_script(R"(import cProfile, os, signal, threading, warnings
read_shard = __import__("d\u00e4ta\u4e2d").read_shard
warnings.simplefilter("error")
class Cache:
    def __init__(self):
        self.parts = {"blocks": []}
    def fill(self):
        self.parts["blocks"] += [bytes(1 << 16) for _ in range(10)]
def train():
    cache, emptied = Cache(), []
    for epoch in range(1, 10):
        assert os.listdir("/proc/self/task") == [str(os.getpid())] and sys.gettrace() is tracer
        child = os.fork()
        os.waitpid(child, 0) if child else os._exit(0)
        cache.fill()
        emptied = [bytes(1 << 16)] * ((epoch - 1) % 4 * 50)
        time.sleep(0.06)
        read_shard(epoch)
        print("epoch", epoch, "loss", 1 / epoch)
def tracer(frame, event, argument):
    return tracer
signal.signal(signal.SIGPROF, lambda *_: None)
signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
sys.settrace(tracer)
cProfile.Profile().runcall(train)
signal.setitimer(signal.ITIMER_PROF, 0))");
  const std::string prefixes = environment_variable("CLEANSWEEP_PYTHONS").value_or("") + ":" +
                               environment_variable("CLEANSWEEP_FRAMEWORKS").value_or("") + ":/usr";
  for (const std::string_view prefix : split(prefixes, ':')) {
    if (prefix.empty()) continue;
    SCOPED_TRACE(prefix);
    EXPECT_THAT(slow_line(fmt::format("command: [{}/bin/python3, t.py]", prefix)),
                ::testing::MatchesRegex("read_shard d\u00E4ta\u4E2D.py:30[45]"));
    EXPECT_THAT(sql("SELECT profile FROM profile_record ORDER BY first_epoch DESC LIMIT 1"),
                ::testing::AllOf(HasSubstr("items in the list `cache.parts['blocks']` (t.py)"),
                                 Not(HasSubstr("emptied"))));
  }
}

}  // namespace
}  // namespace sweep::test
