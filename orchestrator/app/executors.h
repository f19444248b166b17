#pragma once

// Chooses the executor that a sweep file asks for. docs/architecture.md says how to add one.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/platform/event_loop.h"
#include "orchestrator/ports/executor.h"
#include "orchestrator/store/catalog.h"

namespace sweep {

// How many trials run at once. It raises the limit on open files if they need that.
// Throws EnvironmentError if not even one can.
SlotPlan plan_run_slots(const SweepSpec& spec);

// Whether the sweep's executor can follow attempts that an earlier run left on a cluster.
bool can_adopt_attempts(const SweepSpec& spec, const StoredSweep& earlier);

// For messages: " as Slurm jobs", or "" on this machine.
std::string describe_placement(const SweepSpec& spec);
// For `sweep plan`: what each trial asks its cluster for.
std::optional<std::string> describe_cluster_request(const SweepSpec& spec);

struct ExecutorHandlers {
  std::function<void(const std::string&)> on_notice;
  std::function<void()> on_stop_request;  // `sweep stop` was called on another host
  std::function<void(const std::string&)>
      on_unreachable;  // the run must end, and leave its attempts on the cluster
};

// `loop` and `sweep` must outlive the executor. Throws EnvironmentError.
std::unique_ptr<Executor> make_executor(EventLoop& loop, const LoadedSweep& sweep, const StoredSweep& stored,
                                        const SlotPlan& plan, const ExecutorHandlers& handlers);

// `sweep` starts copies of itself as guardians, as agents on nodes and for `watch`. If the arguments ask for
// one of those, this runs it and returns its exit status.
std::optional<int> run_helper_process(const std::vector<std::string>& arguments);

}  // namespace sweep
