#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/search/search.h"

namespace sweep {

// Lists the trials that a new sweep would run, with their commands. It runs nothing and writes nothing.
class TrialPlan {
 public:
  // A model-based sampler chooses this many points before results affect it.
  static constexpr std::size_t kStartupPoints = sweep::kStartupPoints;

  struct Entry {
    Trial trial;
    std::vector<std::string> command;
  };

  // `sweep` must outlive the plan.
  TrialPlan(const LoadedSweep& sweep, const fs::path& database);

  std::optional<Entry> next();
  bool is_over() const { return search_.is_over(); }

 private:
  fs::path folder_;
  Search search_;
  InvocationBuilder invocations_;
};

}  // namespace sweep
