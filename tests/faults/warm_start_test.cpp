#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class WarmStart : public Project {
 protected:
  // Writes a sweep of t.py that preloads heavy.py. Each import of heavy.py adds its process id to the file
  // `imports`. The script has its parameter's value in `x`.
  void write(const std::string& settings, const std::string& script, const std::string& heavy = "") {
    folder_.write("s.yaml", "program: t.py\npreload: heavy\n" + settings + "\n");
    folder_.write("heavy.py", "import os\nprint(os.getpid(), file=open('" + (folder_ / "imports").string() +
                                  "', 'a'), flush=True)\n" + heavy);
    folder_.write("t.py", "import os, signal, subprocess, sys, time\nx = sys.argv[1][4:]\n" + script + "\n");
  }

  // With this text as heavy.py, the sweep must succeed with cold starts, and give the reason.
  void expect_cold(const std::string& heavy, const std::string& reason, const std::string& options = "") {
    write("parameters: {x: [1, 2]}", "", heavy);
    const Result result = sh("rm -rf sweeps.db*; sweep run s.yaml " + options);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, AllOf(HasSubstr("trials start cold, because"), HasSubstr(reason)));
    EXPECT_EQ(sql("SELECT count(*), sum(warm) FROM attempts"), "2|0");
    EXPECT_THAT(survivors(), ElementsAre());
  }
};

TEST_F(WarmStart, ImportsOnceAndKeepsTrialsIsolated) {
  write("parameters: {x: [1, 2, 3]}",
        "import heavy\nheavy.seen.append(x)\nos.environ['LEFT'] = os.environ.get('LEFT', '') + "
        "x\nprint(heavy.seen, os.environ['LEFT'])",
        "seen = []");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 2"), "['3'] 3");
  EXPECT_EQ(folder_.lines("imports").size(), 1);
  EXPECT_EQ(sql("SELECT count(DISTINCT pid), sum(warm) FROM attempts"), "3|3");
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(WarmStart, LooksLikeAColdStartToTheScript) {
  write("cwd: trial\nenv: {MINE: '${x}'}\nparameters: {x: 'a b'}", R"(
import atexit, gzip, threading, heavy
print(__name__, __file__, sys.argv, sys.path, os.getcwd(), sys.stdin.read(), os.getpgid(0) == os.getpid(), sorted(os.listdir('/proc/self/fd')))
print({name: value for name, value in sorted(os.environ.items()) if name not in ('SWEEP_RUN_TOKEN', 'SWEEP_CAPTURE_PIPE', 'SWEEP_STARTED_AT')})
print([line for line in open('/proc/self/status') if line.startswith(('SigBlk', 'SigIgn'))], open(f'/proc/{os.getppid()}/comm').read())
unclosed = open('unclosed', 'w'); unclosed.write('kept')
heavy.zipped = gzip.open('unclosed.gz', 'wt'); heavy.zipped.write('zipped')
threading.Timer(0.05, print, ['thread']).start()
atexit.register(print, 'at exit', file=sys.stderr)
sys.exit(3))");
  const auto run = [&](const std::string& options) {
    return output_of("rm -rf sweeps.db*; sweep run s.yaml " + options +
                     "; sweep logs 0 | sort; cat sweeps.db.d/s/0/unclosed");
  };
  const std::string cold = run("--set preload=");
  EXPECT_THAT(cold, AllOf(HasSubstr("thread\n"), HasSubstr("at exit\n"), HasSubstr("kept")));
  EXPECT_EQ(run(""), cold);
  EXPECT_EQ(sql("SELECT warm, exit_code FROM attempts"), "1|3");
  EXPECT_EQ(output_of("zcat sweeps.db.d/s/0/unclosed.gz"), "zipped");
}

TEST_F(WarmStart, ReseedsRandomGenerators) {
  write("parameters: {x: [1, 2, 3]}",
        "import random, numpy\nprint(random.random(), numpy.random.rand(), sep='\\n')",
        "import random, numpy.random");
  EXPECT_EQ(output_of("sweep run s.yaml && cat sweeps.db.d/s/*/*.log | sort -u | wc -l"), "6");
  EXPECT_EQ(sql("SELECT sum(warm) FROM attempts"), "3");
}

TEST_F(WarmStart, GivesEachSlotATemplateThatSawItsGpuAndTheScriptsSettings) {
  write("jobs: 2\ngpus: 1\nthreads: 3\nparameters: {x: [1, 2]}",
        "os.environ['BACKEND'] = 'jax'\nheavy = __import__('heavy')\nprint(*heavy.saw)",
        "saw = [os.environ[name] for name in ('CUDA_VISIBLE_DEVICES', 'OMP_NUM_THREADS', 'BACKEND')]");
  EXPECT_EQ(output_of("CUDA_VISIBLE_DEVICES=6,7 sweep run s.yaml && sweep logs 0 && sweep logs 1"),
            "6 3 jax\n7 3 jax");
  EXPECT_EQ(sql("SELECT sum(warm) FROM attempts"), "2");
}

TEST_F(WarmStart, UsesTheUsersOwnEnvironmentThroughAWrapper) {
  write("command: ./wrapper own/bin/python t.py ${args}\nparameters: {x: [1, 2]}",
        "print(os.path.relpath(sys.prefix))");
  folder_.write("wrapper", "#!/bin/sh\n\"$@\"\nexit");
  EXPECT_EQ(output_of("python3 -m venv --without-pip own && sweep run s.yaml && sweep logs 1"), "own");
  EXPECT_EQ(sql("SELECT sum(warm) FROM attempts"), "2");
}

TEST_F(WarmStart, FallsBackToColdStartsAndSaysWhy) {
  expect_cold("import missing", "No module named 'missing'");
  expect_cold("import threading, time\nthreading.Thread(target=time.sleep, args=[1000], daemon=True).start()",
              "threads running");
  expect_cold("device = open('nvidia-uvm', 'w')", "start CUDA");
  expect_cold("os.environ.get('SWEEP_SEED')", "SWEEP_SEED differs between trials");
  expect_cold("", "OMP_NUM_THREADS differs", "--set 'env.OMP_NUM_THREADS=${x}'");
  expect_cold("os.abort()", "Python ended");
  expect_cold("", "does not run a .py file", "--set 'command=echo ${args}'");
}

TEST_F(WarmStart, EnforcesLimitsAndReportsSignals) {
  write("timeout: 3s\nmemory: 100MB\nparameters: {x: [crash, hang, hog, fine]}",
        "if x == 'crash': os.kill(os.getpid(), signal.SIGUSR1)\nif x == 'hog': block = b'x' * 200 * "
        "10**6\nif x != 'fine': signal.pause()");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(sql("SELECT reason, signal, warm FROM attempts"), "signal|10|1\ntimeout|15|1\nmemory|9|1\n||1");
  EXPECT_EQ(folder_.lines("imports").size(), 1);
}

TEST_F(WarmStart, LeavesNoProcessesAfterATrialOrAKill) {
  write("parameters: {x: [1, 2]}", R"(
if x == '2': assert not os.path.exists('/proc/' + open('stray').read())
open('stray', 'w').write(str(subprocess.Popen(['sleep', '1000'], start_new_session=True).pid))
if x == '2': open('ready', 'w'), signal.pause())");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  run.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return survivors().empty(); }));
}

TEST_F(WarmStart, LetsATrialSaveWhenStopped) {
  write("grace: 1h\nparameters: {x: 1}",
        "signal.signal(15, lambda *_: (open('saved', 'w'), sys.exit()))\nopen('ready', 'w')\nwhile True: "
        "time.sleep(0.01)");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  run.signal(SIGINT);
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_EQ(sql("SELECT state, exit_code, warm FROM attempts"), "interrupted|0|1");
  EXPECT_TRUE(folder_.has("saved"));
}

TEST_F(WarmStart, CanBeInterruptedOrKilledWhileImporting) {
  write("parameters: {x: 1}", "", "import signal\nsignal.pause()");
  for (const int signal : {SIGINT, SIGKILL}) {
    output_of("rm -f imports");
    Job& run = start("sweep run s.yaml");
    ASSERT_TRUE(wait_for_file("imports"));
    run.signal(signal);
    EXPECT_EQ(run.wait().status, 128 + signal);
    EXPECT_TRUE(eventually([&] { return survivors().empty(); }));
    EXPECT_THAT(output_of("sweep status"), HasSubstr("1 interrupted"));
  }
}

TEST_F(WarmStart, ReplacesATemplateThatDied) {
  write("parameters: {x: [1, 2]}",
        "template = int(open('imports').readline())\nif x == '1': os.kill(template, 9)\nwhile "
        "os.path.exists(f'/proc/{template}'): time.sleep(0.01)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT sum(warm) FROM attempts"), "2");
}

}  // namespace
}  // namespace sweep::test
