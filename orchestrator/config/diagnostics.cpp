#include "orchestrator/config/diagnostics.h"

#include <fmt/format.h>

#include "orchestrator/base/quote.h"

namespace sweep {

void Diagnostics::fail(const Location& where, const std::string& message) const {
  throw LocatedError(fmt::format("{}: error: {}", place(where), message));
}

void Diagnostics::warn(const Location& where, const std::string& message) {
  constexpr std::size_t kMostWarnings = 50;
  if (warnings_.size() < kMostWarnings) {
    warnings_.push_back(fmt::format("{}: warning: {}", place(where), message));
  } else if (warnings_.size() == kMostWarnings) {
    warnings_.push_back(fmt::format("{}: warning: further warnings are not shown", place(where)));
  }
}

void Diagnostics::cannot_run(const Location& where, const std::string& message) {
  if (purpose_ == Purpose::kRun) fail(where, message);
  warn(where, message);
}

std::string Diagnostics::place(const Location& where) const {
  if (where.override_index >= 0)
    return "--set " + in_quotes(overrides_.at(static_cast<std::size_t>(where.override_index)));
  return fmt::format("{}:{}:{}", file_, where.line, where.column);
}

}  // namespace sweep
