#include <fmt/format.h>

#include <csignal>
#include <cstdlib>

#include "conformance/executor_conformance.h"
#include "orchestrator/base/quote.h"

namespace sweep::test {
namespace {

std::string cluster_variable(const char* name) {
  return environment_variable(name).value_or("");
}

// The conformance suite talks to its trials through their working folder, so that must be one that the nodes
// can see.
class FoldersForRay : public ::testing::EmptyTestEventListener {
  void OnTestSuiteStart(const ::testing::TestSuite& suite) override {
    const std::string name = suite.name();
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread
    if (name.starts_with("OnRay"))
      ::setenv("TMPDIR", name == "OnRay" ? "/tmp" : cluster_variable("SHARED").c_str(), 1);
  }
};

const bool kHasListener = (::testing::UnitTest::GetInstance()->listeners().Append(new FoldersForRay), true);

// For the real cluster that scripts/with-ray starts. Its nodes cannot see the test's folder.
class OnRay : public Project {
 protected:
  OnRay() {
    variables_["PATH"] = fmt::format("{}/bin:{}/bin:{}", cluster_variable("CLUSTER"),
                                     cluster_variable("RAY_PREFIX"), variables_["PATH"]);
    variables_["SHARED"] = shared_;
    fs::create_directories(shared_);
  }

  // Trials can signal to the test with `note`, and wait for it with `wait`.
  void write_ray_sweep(const std::string& settings, const std::string& script) {
    folder_.write("s.yaml",
                  fmt::format("program: t.py\nexecutor: ray\nmetric: loss\nenv: {{SHARED: {}}}\n{}\n",
                              shared_.string(), settings));
    folder_.write("t.py", R"(import json, os, signal, socket, sys, time
params, folder, attempt = json.loads(os.environ["SWEEP_PARAMS"]), os.environ["SWEEP_TRIAL_DIR"], int(os.environ["SWEEP_ATTEMPT"])
def report(epoch, loss): print("@sweep", json.dumps({"epoch": epoch, "loss": loss}))
def note(name, line=""): print(line, file=open(os.environ["SHARED"] + "/" + name, "a"), flush=True)
def wait(name):
    while not os.path.exists(os.environ["SHARED"] + "/" + name): time.sleep(0.02)
)" + script + "\n");
  }

  bool becomes(const std::string& line, const std::string& output) {
    return eventually([&] { return sh(line).out == output + "\n"; });
  }

  bool wait_for_answer(const std::string& query, const std::string& answer) {
    return becomes("sweep query --format csv " + shell_word(query) + " | sed '1d; s/,/|/g'", answer);
  }

  void expect_nothing_left() {
    EXPECT_TRUE(becomes("pgrep -fc '^ray::(run_slot|Coordinator)|on-ray-nod[e]|trial-guardia[n]'", "0"));
    EXPECT_THAT(output_of("ray-node run n1 ls /tmp && ray-node run n2 ls /tmp && ls $CLUSTER"),
                Not(HasSubstr("cleansweep")));
  }

  fs::path shared_ = cluster_variable("SHARED") / folder_.path().filename();
};

TEST_F(OnRay, CodeAndDataGoOutAndAFolderComesBackAndFollowsItsTrial) {
  write_ray_sweep(R"(config_file: settings/c.json
gpus: 0.5
ray: {resources: {n1: 1}, folder_limit: 1MiB, runtime_env: {working_dir: ., env_vars: {LEVEL: 3}}}
parameters: {lr: 0.25})",
                  R"(
import model
print(socket.gethostname(), json.load(open("settings/c.json"))["lr"], open("data/rows.bin").read(), model.NAME,
      *(os.environ.get(name, "") for name in ["LEVEL", "CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH"]))
if attempt == 1:
    os.mkdir(folder + "/old"); open(folder + "/old/weights", "w"); os.symlink("old/weights", folder + "/last")
    open(folder + "/huge", "w"); open(folder + "/attempt-1.pt", "w"); os.mkdir(folder + "/empty")
    def save(*_): open(folder + "/last", "w").write(folder); sys.exit()
    signal.signal(signal.SIGTERM, save)
    report(1, 1); wait("never")
assert open(folder + "/last").read() == folder
os.rename(folder + "/old", folder + "/new")
open(folder + "/huge", "wb").write(bytes(2 << 20)); open("data/model.pt", "w")
report(2, 0.5))");
  output_of(
      R"(mkdir settings data; echo '{"lr": 1}' > settings/c.json; printf rows > data/rows.bin; echo 'NAME = "net"' > model.py)");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(becomes("sweep logs 0 | head -1", "n1 0.25 rows net 3 0 ")) << run.err();
  run.signal(SIGINT);
  EXPECT_EQ(run.wait().status, 130);

  const Result resumed = sh("sweep resume --set gpus=0 --set 'ray.resources={n2: 1}'");
  EXPECT_THAT(resumed.err, ::testing::AllOf(HasSubstr("travels without huge"),
                                            HasSubstr("it wrote data/model.pt into its working folder")));
  EXPECT_EQ(sql("SELECT host, state FROM attempts"), "n1|interrupted\nn2|completed");
  EXPECT_EQ(output_of("cd sweeps.db.d/s/0; ls -d * */* | grep -v c.json | xargs"),
            "attempt-1.log attempt-1.pt attempt-2.log empty last new new/weights");
  expect_nothing_left();
}

TEST_F(OnRay, PyTorchIsRightThroughAKilledNodeAPartitionAndAKilledOrchestrator) {
  write_ray_sweep(fmt::format(R"(command: [{}/bin/python, t.py]
preload: torch
jobs: 2
threads: 2
early_terminate: {{type: hyperband, min_iter: 3, eta: 2}}
parameters: {{lr: [0.1, 0.2, 0.001, 0.3]}})",
                              cluster_variable("CLEANSWEEP_FRAMEWORKS")),
                  R"(
import torch
torch.manual_seed(0); torch.set_num_threads(1)
x = torch.randn(64, 8); model = torch.nn.Linear(8, 1); done = 0
if os.path.exists(folder + "/last.pt"):
    done, weights = torch.load(folder + "/last.pt"); model.load_state_dict(weights)
for epoch in range(done + 1, 6):
    if epoch == 3: wait("go")
    loss = (model(x) - x[:, :1]).square().mean(); model.zero_grad(); loss.backward()
    for each in model.parameters(): each.data -= params["lr"] * each.grad
    torch.save((epoch, model.state_dict()), folder + "/last.pt"); open(f"{folder}/saved{epoch}", "w")
    report(epoch, loss.item())
note("finished" + os.environ["SWEEP_NAME"], params["lr"]))");
  const std::string running = "SELECT count(*), sum(attempt) FROM attempts WHERE state = 'running'";
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(becomes("ls sweeps.db.d/s/*/saved2 | wc -l", "2")) << run.err();
  // Without that variable, the nodes outlive the test.
  output_of("ray-node kill n1; env -u CLEANSWEEP_TEST ray-node start n1");
  ASSERT_TRUE(wait_for_answer(running, "2|3")) << run.err();
  output_of("ray-node disconnect n2");
  ASSERT_TRUE(wait_for_answer("SELECT count(*) FROM attempts WHERE reason = 'node_failure'", "2"))
      << run.err();
  output_of("ray-node kill n2; ray-node connect n2; env -u CLEANSWEEP_TEST ray-node start n2");
  ASSERT_TRUE(wait_for_answer(running, "2|4")) << run.err();
  run.signal(SIGKILL);
  run.wait();
  output_of("touch $SHARED/go");
  ASSERT_TRUE(becomes("wc -l < $SHARED/finisheds", "2"));
  ASSERT_TRUE(becomes("pgrep -fc '^ray::run_slot'", "0"));
  output_of("sweep resume");

  EXPECT_EQ(sql("SELECT state, attempts, epochs FROM trials"),
            "completed|2|5\ncompleted|2|5\npruned|1|3\ncompleted|1|5");
  EXPECT_EQ(sql("SELECT group_concat(attempt, '') FROM epochs WHERE trial < 2"), "1122211222");
  output_of("sweep run s.yaml --sweep here --set executor=local --set early_terminate= -j1");
  EXPECT_EQ(sql("SELECT sum(a.value = b.value) FROM metrics AS a JOIN metrics AS b USING (trial, epoch) "
                "WHERE a.sweep = 's' AND b.sweep = 'here'"),
            "18");
  expect_nothing_left();
}

TEST_F(OnRay, ADriverIsReplacedAndStopEndsTrialsThatWereLeft) {
  write_ray_sweep("jobs: 2\nthreads: 2\nray: {resources: {n2: 1}}\nparameters: {x: [1, 2]}",
                  "report(1, 1); wait('go'); report(2, 2); wait('never')");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_answer("SELECT count(*) FROM epochs", "1")) << run.err();
  output_of(fmt::format("kill -KILL $(pgrep -P {}); touch $SHARED/go", run.pid()));
  ASSERT_TRUE(wait_for_answer("SELECT count(*) FROM epochs", "2")) << run.err();
  run.signal(SIGHUP);
  EXPECT_THAT(run.wait().err, ::testing::AllOf(HasSubstr("lost touch"), HasSubstr("detached")));

  EXPECT_THAT(sh("RAY_ADDRESS=127.0.0.1:1 sweep resume").err, HasSubstr("cannot reach Ray at 127.0.0.1:1"));
  EXPECT_THAT(sh("sweep resume --set executor=local").err, HasSubstr("has left 2 jobs"));
  EXPECT_THAT(sh("sweep stop").err, HasSubstr("2 jobs"));
  EXPECT_EQ(sql("SELECT state, reason, attempts FROM trials"),
            "interrupted|stopped|1\ninterrupted|stopped|1");
  expect_nothing_left();
}

TEST_F(OnRay, WhatStandsInTheWayIsExplained) {
  write_ray_sweep("parameters: {x: 1}", "report(1, 1)");
  output_of(R"(mkdir other; printf '#!/bin/sh\n' > only-here; chmod +x only-here; mv only-here other
    echo 'import ray; ray.__version__ = "2.99.0"' > other/sitecustomize.py)");
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"PATH=$(dirname $(command -v sweep)):/usr/bin sweep run s.yaml",
            "needs Ray, which /usr/bin/python3 does not have"},
           {"sweep run s.yaml --set ray.address=http://127.0.0.1:8265", "is Ray's dashboard"},
           {"PYTHONPATH=other sweep run s.yaml", "Ray: 2.99.0"},
           {"PATH=$PATH:$PWD/other sweep run s.yaml --sweep other --set command=only-here",
            "cannot find the program 'only-here'"}}) {
    const Result result = sh(line);
    EXPECT_EQ(result.status, 3) << line;
    EXPECT_THAT(result.err, HasSubstr(words));
  }
  folder_.write("data.py", "import sys; sys.argv; open('rows.csv')");
  EXPECT_THAT(sh("touch rows.csv; sweep run s.yaml --sweep data --set program=data.py").err,
              HasSubstr("only code travels"));
  Job& run = start("sweep run s.yaml --set threads=64");
  ASSERT_TRUE(eventually([&] { return run.has_printed("has 64 CPU; the most that one has is 2 CPU"); }))
      << run.err();
  EXPECT_TRUE(eventually(
      [&] { return sh("ray status").out.find("{'CPU': 64.0}: 1+ pending") != std::string::npos; }));
  run.signal(SIGINT);
  EXPECT_EQ(run.wait().status, 130);
  expect_nothing_left();
}

TEST_F(OnRay, AFunctionAndItsArrayRunThroughRaysClient) {
  variables_["PYTHONPATH"] = SOURCE_FOLDER "/python";
  folder_.write("helper.py", "def scale(x): return 10 * x");
  folder_.write("call.py", R"(import pickle, socket, cleansweep, helper
class Table:
    def __init__(self, data): self.data = data
    def __reduce_ex__(self, protocol): return Table, (pickle.PickleBuffer(self.data),)
table = Table(bytearray([7]) * (9 << 20))
def train(x):
    assert socket.gethostname() != "head"
    return {"loss": helper.scale(x) + memoryview(table.data)[-1]}
result = cleansweep.run(train, {"x": [2, 1]}, metric="loss", executor="ray", ray={"address": "ray://10.77.0.1:10001"})
print(result.best.objective))");
  EXPECT_THAT(output_of("python3 -B call.py"), ::testing::EndsWith("17.0"));
  EXPECT_EQ(sql("SELECT state, warm FROM attempts"), "completed|1\ncompleted|1");
}

TEST_F(OnRay, TheBuiltInTrainerTravelsToo) {
  folder_.write("s.yaml",
                "program: sweep-worker\nmetric: val_loss\nthreads: 1\n"
                "parameters: {units: [8, 16], data: spirals, train_size: 200, epochs: 3}");
  output_of("sweep run s.yaml --sweep here; sweep run s.yaml --sweep there --set executor=ray");
  EXPECT_EQ(sql("SELECT count(objective), count(DISTINCT objective) FROM trials"), "4|2");
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(OnRay, ExecutorConformance,
                         ::testing::Values(ExecutorUnderTest{"ray", "executor: ray\npreload: json\n",
                                                             "env PATH=$RAY_PREFIX/bin:$PATH", true}));

}  // namespace sweep::test
