// The real scheduler, Slurm executor, store and display over a simulated cluster. slurm.py builds and runs
// it.
//   slurm_simulation TRIALS JOBS EPOCH_SECONDS fast|real

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <ctime>

#include "orchestrator/app/claim.h"
#include "orchestrator/app/loop_services.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/exec/slurm/slurm_executor.h"
#include "orchestrator/scheduler/scheduler.h"
#include "orchestrator/store/recorder.h"
#include "orchestrator/views/progress.h"
#include "slurm/simulated_cluster.h"

namespace sweep::test {
namespace {

// Holds the simulated clock still while the scheduler waits for the real disk.
class PacedRun : Journal, Clock, BackgroundRunner {
 public:
  PacedRun(const std::shared_ptr<SimulatedCluster>& cluster, Database& database, const LoadedSweep& sweep,
           const Claim& claim, bool is_real_time)
      : cluster_(*cluster),
        is_real_time_(is_real_time),
        recorder_(database, claim.sweep, sweep.spec,
                  {[this](std::function<void()> callback) { loop_.post(std::move(callback)); }, [](bool) {},
                   [](const std::string& why) { throw EnvironmentError(why); }}),
        progress_(real_clock_, sweep.spec, claim.history, sweep.spec.jobs, PreloadAdvice({}), nullptr),
        executor_(cluster, sweep,
                  {claim.sweep.folder, "", sweep.spec.jobs, {}, [](const std::string&) {}, [] {}}),
        scheduler_({sweep.spec, executor_, *this, *this, *this, progress_}, claim.history) {}

  void run() {
    scheduler_.start([this] {
      ++waits_;
      recorder_.close([this] { loop_.quit(); });
    });
    loop_.run();
  }

 private:
  void write(JournalEntry entry) override { recorder_.write(std::move(entry)); }
  std::string timestamp() override { return utc_timestamp(); }
  std::shared_ptr<void> after(Seconds delay, std::function<void()> callback) override {
    return cluster_.after(delay, callback);
  }
  void run_in_background(std::function<void()>, std::function<void()>) override {
    throw std::logic_error("a grid needs no sampling job");
  }

  void when_written(std::function<void()> callback) override {
    ++waits_;
    recorder_.when_written([this, callback] {
      callback();
      --waits_;
      advance();
    });
  }

  void advance() {
    while (waits_ == 0) {
      const Seconds early = is_real_time_ ? began_ + cluster_.next_event_at() - monotonic_seconds() : 0;
      if (early > 0) {
        timer_ = loop_.after(early, [this] { advance(); });
        return;
      }
      cluster_.step();
    }
  }

  SimulatedCluster& cluster_;
  bool is_real_time_;
  Seconds began_ = monotonic_seconds();
  EventLoop loop_;
  LoopClock real_clock_{loop_};
  Recorder recorder_;
  Progress progress_;
  slurm::SlurmExecutor executor_;
  Scheduler scheduler_;
  EventLoop::Handle timer_;
  int waits_ = 0;
};

void simulate(const std::vector<std::string>& arguments) {
  const ScratchFolder folder;
  const LoadedSweep sweep =
      load_sweep({folder.path() / "s.yaml",
                  fmt::format("program: /bin/true\nexecutor: slurm\nslurm: {{mode: jobs}}\nmetric: "
                              "val_loss\njobs: {}\nparameters: {{x: {{min: 1, max: {}}}}}",
                              arguments.at(2), arguments.at(1))},
                 Purpose::kRun);
  Database database = open_database(folder.path() / "sweeps.db", Database::Access::kCreate);
  const Claim claim = claim_sweep(database, sweep.spec, {});
  const auto node = std::make_shared<SimulatedCluster>();
  SimulatedCluster& cluster = *node;
  cluster.epoch_time = std::stod(arguments.at(3));
  cluster.on_call = [] {
    ::waitpid(spawn({.executable = "/bin/true", .arguments = {"true"}, .cwd = "/"}).pid, nullptr, 0);
  };
  PacedRun(node, database, sweep, claim, arguments.at(4) == "real").run();

  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  const Fields figures = {
      {"completed", database.value("SELECT count(*) FROM trials WHERE state = 'completed' AND epochs = 10")},
      {"in_flight", static_cast<std::int64_t>(cluster.max_in_flight)},
      {"minutes", cluster.now() / 60},
      {"cpu_seconds", static_cast<double>(std::clock()) / CLOCKS_PER_SEC - cluster.own_cpu_seconds},
      {"peak_mb", static_cast<double>(usage.ru_maxrss) * 1024 / 1e6},
      {"sbatch", cluster.calls["sbatch"]},
      {"squeue", cluster.calls["squeue"]},
      {"scancel", cluster.calls["scancel"]}};
  fmt::print("{}\n", Value(figures).json());
}

}  // namespace
}  // namespace sweep::test

int main(int argc, char** argv) {
  try {
    sweep::test::simulate({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
