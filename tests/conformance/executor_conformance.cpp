#include "conformance/executor_conformance.h"

#include "support/slow_lines.h"

namespace sweep::test {

void ExecutorConformance::write_python_sweep(const std::string& settings, const std::string& script) {
  folder_.write("s.yaml", "program: t.py\nmetric: loss\n" + GetParam().settings + "\n" + settings + "\n");
  folder_.write("t.py", R"(import json, os, signal, subprocess, sys, time
x = sys.argv[1].split("=", 1)[1]
attempt = int(os.environ["SWEEP_ATTEMPT"])
def report(epoch, loss): print("@sweep", json.dumps({"epoch": epoch, "loss": loss}))
def append(name, line=""): print(line, file=open(name, "a"), flush=True)
def wait(name):
    while not os.path.exists(name): time.sleep(0.02)
append("started", x)
)" + script + "\n");
}

TEST_P(ExecutorConformance, PassesValuesAsWrittenAndRecordsAllThatIsReported) {
  write_python_sweep(R"(jobs: 2
env: {GREETING: hello}
parameters: {x: [1e-5, "$(touch pwned); 'a' \"b\" %j"]})",
                     R"(
values = [os.environ[name] for name in ["GREETING", "SWEEP_NAME", "SWEEP_TRIAL", "SWEEP_ATTEMPT"]]
sys.stderr.write(" ".join([x, *values]) + "\n")
for epoch, loss in enumerate([float("nan"), -float("inf"), 0.1 + 0.2]): report(epoch, loss)
# On a busy machine, an epoch this short has no time unless it gives its own.
print('@sweep {"epoch": 2, "seconds": 0.5}'))");
  output_of(run_command());
  EXPECT_THAT(sh("sweep logs 0").out, HasSubstr("1e-5 hello s 0 1\n"));
  EXPECT_THAT(sh("sweep logs 1").out, HasSubstr("$(touch pwned); 'a' \"b\" %j hello s 1 1\n"));
  EXPECT_FALSE(folder_.has("pwned"));
  EXPECT_EQ(sql("SELECT epoch, is_nan, value < -1e308, value = 0.1 + 0.2 FROM metrics WHERE trial = 1"),
            "1|1||\n2|0|1|0\n3|0|0|1");
  EXPECT_EQ(sql("SELECT count(*) FROM epochs WHERE rss_bytes > 0 AND cpu_seconds >= 0"), "6");
  EXPECT_EQ(sql("SELECT seconds FROM epochs WHERE epoch = 3"), "0.5\n0.5");
  EXPECT_EQ(sql("SELECT state, exit_code, pid > 0, host != '', length(script_hash), cpu_seconds > 0, warm "
                "FROM attempts WHERE trial = 0"),
            GetParam().is_warm ? "completed|0|1|1|64|1|1" : "completed|0|1|1|64|1|0");
}

TEST_P(ExecutorConformance, SamplesStacksSoThatTheDoctorNamesTheSlowLine) {
  write_python_sweep("parameters: {x: 1}", R"(def fetch(): time.sleep(0.3)
for epoch in range(1, 8):
    time.sleep(0.06)
    if epoch > 4: fetch()
    report(epoch, 1))");
  output_of(run_command());
  EXPECT_EQ(slow_line_in(json_of("sweep doctor")), "fetch t.py:9");
}

TEST_P(ExecutorConformance, DistinguishesFailureReasonsAndRetries) {
  write_python_sweep(
      "jobs: 3\nretries: 1\nmemory: 200MiB\nparameters: {x: [exit, signal, memory, silent, flaky]}", R"(
if x == "exit": sys.exit("no such dataset")
if x == "signal": os.kill(os.getpid(), signal.SIGKILL)
if x == "memory": block = b"x" * (300 << 20); wait("never")
if x == "flaky": report(1, 0.5); sys.exit(attempt == 1))");
  EXPECT_EQ(sh(run_command()).status, 1);
  EXPECT_EQ(sql("SELECT state, reason, attempts FROM trials"),
            "failed|exit_code|2\nfailed|signal|2\nfailed|memory|2\nfailed|no_metric|2\ncompleted||2");
  EXPECT_EQ(sql("SELECT DISTINCT error_tail FROM attempts WHERE trial = 0"), "no such dataset");
}

TEST_P(ExecutorConformance, EndsATrialAtItsTimeoutEvenIfItIgnoresSigterm) {
  write_python_sweep("timeout: 1s\ngrace: 0.2s\nparameters: {x: 1}",
                     "signal.signal(signal.SIGTERM, signal.SIG_IGN); wait('never')");
  EXPECT_EQ(sh(run_command()).status, 1);
  EXPECT_EQ(sql("SELECT state, reason, attempts FROM trials"), "failed|timeout|1");
}

TEST_P(ExecutorConformance, StopsGracefullyAndResumesFromACheckpoint) {
  write_python_sweep("parameters: {x: [1, 2]}", R"(
if x == "1" and attempt == 1:
    signal.signal(signal.SIGTERM, lambda *_: (report(2, 0.2), append("saved"), sys.exit()))
    report(1, 0.1); wait("never")
report(3, 0.3))");
  Job& run = start(run_command());
  ASSERT_TRUE(wait_for_sql("SELECT state, epochs FROM trials", "running|1"));
  output_of("sweep stop");
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_EQ(folder_.lines("saved").size(), 1);
  EXPECT_EQ(sql("SELECT state, reason, epochs FROM trials"), "interrupted|stopped|2");
  output_of(run_command());
  EXPECT_EQ(sql("SELECT epoch, attempt FROM epochs WHERE trial = 0"), "1|1\n2|1\n3|2");
}

TEST_P(ExecutorConformance, PrunesATrialThatWouldNeverEnd) {
  write_python_sweep("early_terminate: {type: hyperband, min_iter: 1, eta: 2}\nparameters: {x: [1, 2, 9]}",
                     R"(
for epoch in [1, 2, 3]: report(epoch, float(x) / epoch if x != "2" else 0.1)
if x == "9": wait("never"))");
  output_of(run_command());
  EXPECT_EQ(sql("SELECT state, reason, epochs FROM trials"),
            "completed||3\ncompleted||3\npruned|hyperband|1");
}

TEST_P(ExecutorConformance, StoresStepsFromLinesLibrariesAndFilesAndPrunesByThem) {
  write_python_sweep(R"(metric_files: '${trial_dir}/m.jsonl'
early_terminate: {type: hyperband, min_iter: 20, unit: step}
parameters: {x: [1, 9]})",
                     R"(
import tensorboardX
for step in [10, 20, 30]:
    print("@sweep", json.dumps({"step": step, "acc": 0.5}))
    append(os.environ["SWEEP_TRIAL_DIR"] + "/m.jsonl", json.dumps({"step": step, "norm": 0.25}))
    tensorboardX.SummaryWriter().add_scalar("loss", float(x), step)
if x == "9": wait("never"))");
  // This tests the way from the hook to the database. The real libraries are in tests/frameworks.
  folder_.write(
      "tensorboardX.py",
      "class SummaryWriter:\n    logdir = 'runs'\n"
      "    def add_scalar(self, tag, scalar_value, global_step): pass\n    add_scalars = add_scalar");
  output_of(run_command());
  EXPECT_EQ(sql("SELECT name, source, group_concat(step) FROM steps WHERE trial = 0 GROUP BY name"),
            "acc|line|10,20,30\nloss|tensorboard|10,20,30\nnorm|file|10,20,30");
  EXPECT_EQ(sql("SELECT state FROM trials"), "completed\npruned");
  EXPECT_THAT(output_of("sweep logs 0"), Not(HasSubstr("capture")));
}

TEST_P(ExecutorConformance, NamesAnErrorKeepsTheBestFilesAndRedoesAfresh) {
  write_python_sweep("keep: 1\njobs: 2\nparameters: {x: [1, 2]}", R"(
model = os.environ["SWEEP_TRIAL_DIR"] + "/model"
assert not os.path.exists(model)
append(model, attempt)
if x == "2": raise KeyError(x)
report(1, attempt))");
  EXPECT_EQ(sh(run_command()).status, 1);
  EXPECT_EQ(output_of("cd sweeps.db.d/s && echo */model"), "0/model");
  EXPECT_EQ(sh("sweep redo 0 && " + run_command()).status, 1);
  EXPECT_EQ(sql("SELECT objective, error FROM trials"), "2.0|\n|KeyError: '2'");
  EXPECT_EQ(output_of("cd sweeps.db.d/s && cat 0.attempt-1/model 0/model"), "1\n2");
}

TEST_P(ExecutorConformance, RespectsTheJobsLimitAndLeavesNoProcess) {
  write_python_sweep("jobs: 2\nparameters: {x: [0, 1, 2, 3]}", R"(
append("log", "in"); append("in" + x); wait(f"in{int(x) ^ 1}")
append("pid" + x, subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
report(1, 1); append("log", "out"))");
  output_of(run_command());
  EXPECT_EQ(output_of("awk '{ n += $1 == \"in\" ? 1 : -1; if (n > max) max = n } END { print max, NR }' log"),
            "2 8");
  for (const char* file : {"pid0", "pid1", "pid2", "pid3"}) EXPECT_FALSE(is_alive(file));
  EXPECT_TRUE(eventually([&] { return survivors().empty(); }));
}

}  // namespace sweep::test
