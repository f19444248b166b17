#include "orchestrator/app/executors.h"

#include <fmt/format.h>

#include "orchestrator/app/ownership.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/exec/local/guardian.h"
#include "orchestrator/exec/local/local_executor.h"
#include "orchestrator/exec/ray/agent_main.h"
#include "orchestrator/exec/ray/ray_executor.h"
#include "orchestrator/exec/slurm/agent_main.h"
#include "orchestrator/exec/slurm/slurm_executor.h"
#include "orchestrator/platform/descriptor_limit.h"
#include "orchestrator/platform/signal_relay.h"
#include "orchestrator/views/table.h"

namespace sweep {

namespace {

// Each slot keeps one descriptor open, to its guardian or to its `srun`.
void fit_to_descriptor_limit(SlotPlan& plan) {
  constexpr std::int64_t kOtherDescriptors = 24;
  const std::int64_t jobs = std::ssize(plan.slots);
  const std::int64_t room = make_room_for_descriptors(jobs + kOtherDescriptors) - kOtherDescriptors;
  if (room >= jobs) return;
  if (room < 1)
    throw EnvironmentError("the limit on open files is too low for even one trial; raise `ulimit -n`");
  plan.slots.resize(static_cast<std::size_t>(room));
  plan.warnings.push_back(fmt::format(
      "only {} of the {} jobs fit within the limit on open files; raise `ulimit -n` by {} for all", room,
      jobs, jobs - room));
}

SlotPlan plan_ray_slots(const SweepSpec& spec) {
  SlotPlan plan{std::vector<Variables>(static_cast<std::size_t>(spec.jobs)), spec.threads.value_or(1)};
  if (spec.jobs == 1)
    plan.warnings.emplace_back("'jobs' is 1, so Ray gets one trial at a time; -j N sends more");
  return plan;
}

}  // namespace

SlotPlan plan_run_slots(const SweepSpec& spec) {
  if (spec.ray) return plan_ray_slots(spec);
  SlotPlan plan = spec.slurm ? slurm::plan_cluster_slots(spec) : plan_local_slots(spec);
  if (!spec.slurm || slurm::runs_as_steps(spec)) fit_to_descriptor_limit(plan);
  return plan;
}

bool can_adopt_attempts(const SweepSpec& spec, const StoredSweep& earlier) {
  return spec.runs_on_cluster() &&
         (earlier.detached_attempts == 0 ||
          load_sweep(earlier.run.source, Purpose::kPlan).spec.ray.has_value() == spec.ray.has_value());
}

std::string describe_placement(const SweepSpec& spec) {
  if (spec.ray) return " on Ray";
  if (!spec.slurm) return "";
  return slurm::runs_as_steps(spec) ? " as steps of this allocation" : " as Slurm jobs";
}

std::optional<std::string> describe_cluster_request(const SweepSpec& spec) {
  if (spec.ray) return "As a task, each asks Ray for: " + printable(display_fields(ray::task_request(spec)));
  if (!spec.slurm) return std::nullopt;
  const std::vector<std::string> request = slurm::job_request(spec);
  return "As a job, each asks Slurm for: " +
         (request.empty() ? "its defaults" : printable(shell_line(request)));
}

std::unique_ptr<Executor> make_executor(EventLoop& loop, const LoadedSweep& sweep, const StoredSweep& stored,
                                        const SlotPlan& plan, const ExecutorHandlers& handlers) {
  if (sweep.spec.ray) {
    return std::make_unique<ray::RayExecutor>(
        loop, sweep,
        ray::RayExecutor::Setup{.sweep_folder = stored.folder,
                                .created_at = stored.created_at,
                                .slots = static_cast<int>(plan.slots.size()),
                                .has_detached_attempts = stored.detached_attempts > 0,
                                .on_notice = handlers.on_notice,
                                .on_unreachable = handlers.on_unreachable});
  }
  if (sweep.spec.slurm) {
    return std::make_unique<slurm::SlurmExecutor>(
        slurm::this_login_node(loop), sweep,
        slurm::SlurmExecutor::Setup{.sweep_folder = stored.folder,
                                    .created_at = stored.created_at,
                                    .slots = static_cast<int>(plan.slots.size()),
                                    .step_size = {plan.threads, plan.gpus},
                                    .on_notice = handlers.on_notice,
                                    .on_stop_request = handlers.on_stop_request});
  }
  LocalExecutor::Setup setup{stored.folder, plan.slots};
  for (Variables& slot : setup.slots) slot[kRunTokenVariable] = stored.run.token;
  return std::make_unique<LocalExecutor>(loop, sweep, std::move(setup));
}

std::optional<int> run_helper_process(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && arguments[0] == guardian::kProcessName) return guardian::serve();
  if (arguments.size() == 1 && arguments[0] == kWitnessName) return serve_as_witness();
  if (arguments.size() > 1 && arguments[1] == slurm::kAgentFlag) return slurm::agent_main(arguments);
  if (arguments.size() > 1 && arguments[1] == ray::kAgentFlag) return ray::agent_main(arguments);
  return std::nullopt;
}

}  // namespace sweep
