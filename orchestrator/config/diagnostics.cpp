#include "orchestrator/config/diagnostics.h"

#include <fmt/format.h>

#include "orchestrator/base/quote.h"

namespace sweep {

void Diagnostics::fail(const Location& where, const std::string& message) const {
  throw LocatedError(fmt::format("{}: error: {}", format_location(where), message));
}

void Diagnostics::warn(const Location& where, const std::string& message) {
  constexpr std::size_t kMaxWarnings = 50;
  if (warnings_.size() < kMaxWarnings) {
    warnings_.push_back(fmt::format("{}: warning: {}", format_location(where), message));
  } else if (warnings_.size() == kMaxWarnings) {
    warnings_.push_back(fmt::format("{}: warning: further warnings are not shown", format_location(where)));
  }
}

void Diagnostics::cannot_run(const Location& where, const std::string& message) {
  if (purpose_ == Purpose::kRun) fail(where, message);
  warn(where, message);
}

std::string Diagnostics::format_location(const Location& where) const {
  if (where.override_index >= 0)
    return "--set " + in_quotes(overrides_.at(static_cast<std::size_t>(where.override_index)));
  return fmt::format("{}:{}:{}", file_, where.line, where.column);
}

}  // namespace sweep
