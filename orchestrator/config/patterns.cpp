#include "orchestrator/config/patterns.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "orchestrator/base/quote.h"

namespace sweep {

std::string problem_with_pattern(const std::string& pattern) {
  const RE2 compiled(pattern, RE2::Quiet);
  if (!compiled.ok()) {
    return fmt::format(
        "the pattern is wrong ({}); the syntax is RE2's, with (?P<name>...) for a group and no look-around",
        printable(compiled.error()));
  }
  if (compiled.NamedCapturingGroups().empty())
    return "the pattern has no named group; name each number to keep, as in 'loss is (?P<loss>[0-9.]+)'";
  return "";
}

}  // namespace sweep
