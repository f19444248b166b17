#pragma once

#include <fmt/format.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/units.h"
#include "orchestrator/cli/command.h"

namespace sweep {

// The --timeout option of the commands that run a user's SQL.
class QueryTimeout {
 public:
  Option option() {
    return {"--timeout", "DURATION", "The most CPU time that the SQL may take (30s); 0 for no limit", &text_};
  }

  // Returns nothing for no limit. Throws UsageError.
  std::optional<Seconds> limit() const {
    const auto seconds = parse_duration(text_);
    if (!seconds)
      throw UsageError(fmt::format("--timeout takes a time such as 90s or 10m, not {}", in_quotes(text_)));
    return *seconds == 0 ? std::nullopt : seconds;
  }

 private:
  std::string text_ = "30s";
};

}  // namespace sweep
