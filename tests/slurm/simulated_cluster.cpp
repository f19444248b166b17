#include "slurm/simulated_cluster.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <ctime>

#include "orchestrator/base/text.h"

namespace sweep::test {
namespace {

// Without the wait for the disk that a real node has.
void post(const SimulatedCluster::Job& job, const remote::Event& event) {
  try_write(try_open(job.mailbox.output().replace_extension(".events"), O_WRONLY | O_APPEND).get(),
            remote::encode(event));
}

}  // namespace

EventLoop::Handle SimulatedCluster::after(Seconds delay, std::function<void()> callback) {
  auto handle = std::make_shared<std::function<void()>>(std::move(callback));
  timers_.emplace(now_ + delay, [weak = std::weak_ptr(handle)] {
    if (const auto held = weak.lock()) (*held)();
  });
  return handle;
}

void SimulatedCluster::later(Seconds delay, std::function<void()> work) {
  timers_.emplace(now_ + delay, [this, work = std::move(work)] {
    own_cpu_seconds -= thread_cpu_seconds();
    work();
    own_cpu_seconds += thread_cpu_seconds();
  });
}

EventLoop::Handle SimulatedCluster::run(const slurm::CommandLine& call,
                                        std::function<void(const CommandResult&)> callback) {
  ++calls[call.words.front()];
  if (on_call) on_call();
  const auto result = std::make_shared<CommandResult>();
  later(0.02, [this, result, words = call.words] { *result = answer(words); });
  return after(0.05, [result, callback = std::move(callback)] { callback(*result); });
}

void SimulatedCluster::step() {
  const auto next = timers_.extract(timers_.begin());
  now_ = next.key();
  next.mapped()();
}

void SimulatedCluster::pass(Seconds time) {
  const Seconds end = now_ + time;
  while (next_event_at() <= end) step();
  now_ = end;
}

CommandResult SimulatedCluster::answer(const std::vector<std::string>& words) {
  if (is_down) return {1, words[0] + ": error: Unable to contact slurm controller (connect failure)"};
  if (words[0] == "sbatch") return sbatch(words);
  std::erase_if(jobs, [&](const auto& entry) { return entry.second.ended_at < now_ - 300; });
  CommandResult result{0};
  if (words[0] == "scancel") {
    for (std::size_t i = 1; i < words.size(); ++i) end_job(std::stoi(words[i]), "CANCELLED");
    return result;
  }
  for (const auto& [id, job] : jobs)
    result.output +=
        fmt::format("{}|{}|{}|{}\n", id, job.state, job.name, job.state == "PENDING" ? "Priority" : "None");
  return result;
}

CommandResult SimulatedCluster::sbatch(const std::vector<std::string>& words) {
  if (in_flight_ >= submit_limit)
    return {1,
            "sbatch: error: QOSMaxSubmitJobPerUserLimit\nsbatch: error: Batch job submission failed: Job "
            "violates accounting/QOS policy"};
  const int id = ++last_id_;
  jobs.emplace(id, Job{std::string(split(words[1], '=').back()), {words.rbegin()[2], words.rbegin()[1]}});
  max_in_flight = std::max(max_in_flight, ++in_flight_);
  later(queue_wait, [this, id] { run_epoch(id, 0); });
  if (loses_replies)
    return {1, "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation"};
  return {0, fmt::format("A word from your administrators\n{};cluster\n", id)};
}

void SimulatedCluster::end_job(int id, const std::string& state) {
  Job& job = jobs.at(id);
  if (job.ended_at <= now_) return;
  job.state = state;
  job.ended_at = now_;
  --in_flight_;
}

void SimulatedCluster::run_epoch(int id, int epoch) {
  if (!jobs.contains(id) || jobs.at(id).ended_at <= now_) return;
  Job& job = jobs.at(id);
  if (epoch == 0) {
    if (!job.mailbox.take()) return end_job(id, "COMPLETED");
    ++requests_taken;
    job.state = "RUNNING";
    post(job, Launch{.pid = 1,
                     .command = {"python3", "train.py"},
                     .cwd = "/work",
                     .node = "n1",
                     .job = std::to_string(id)});
  } else {
    const double loss = 1.0 / epoch + 1.0 / id;
    post(job,
         EpochReport{epoch,
                     epoch_time,
                     {{"loss", loss}, {"accuracy", 1 - loss}, {"val_loss", loss}, {"val_accuracy", 1 - loss}},
                     {},
                     epoch == 1});
    UsageReport usage{epoch, epoch, 1, epoch * epoch_time};
    for (const Sensor sensor : {Sensor::kMeasuredSeconds, Sensor::kCpu}) usage.resources[sensor] = epoch_time;
    for (const Sensor sensor : {Sensor::kResident, Sensor::kAnonymous}) usage.resources[sensor] = 2e9;
    post(job, usage);
  }
  const bool is_stopped = job.mailbox.command() != remote::ControlCommand::kNone;
  if (epoch < epochs && !is_stopped)
    return later(epoch_time, [this, id, epoch] { run_epoch(id, epoch + 1); });
  post(job, remote::ExitEvent{{.code = 0,
                               .forced_reason = is_stopped ? std::optional(Reason::kStopped) : std::nullopt,
                               .seconds = epoch * epoch_time}});
  end_job(id, "COMPLETED");
}

}  // namespace sweep::test
