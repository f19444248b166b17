#include "orchestrator/app/plan.h"

#include "orchestrator/model/layout.h"
#include "orchestrator/store/files.h"

namespace sweep {

TrialPlan::TrialPlan(const LoadedSweep& sweep, const fs::path& database)
    : folder_(sweep_folder(resolve_database_path(database), sweep.spec.name)),
      search_(sweep.spec, {}),
      invocations_(sweep, {python_folder(folder_)}) {}

std::optional<TrialPlan::Entry> TrialPlan::next() {
  std::optional<Trial> trial = search_.next();
  if (!trial) return std::nullopt;
  trial->attempts = 1;
  Invocation invocation = invocations_.build(*trial, trial_folder(folder_, trial->number), {});
  trial->point = std::move(invocation.point);
  return Entry{*trial, std::move(invocation.request.arguments)};
}

}  // namespace sweep
