#include "orchestrator/ingest/printed_unit.h"

#include <re2/re2.h>

namespace sweep {

PrintedUnit read_printed_unit(std::string_view text) {
  static const RE2 kUnit(
      R"(^ ?([nuµm]?s|secs?|seconds?|mins?|minutes?|m|h|hours?|[kKMGT]i?B|[kKMGB])(?:$|[^\pL\d_:=])( ?[\d.]+ ?(?:s|sec|m|min)\b)?)");
  PrintedUnit unit;
  std::string rest;
  if (text.empty() || !RE2::PartialMatch({text.data(), text.size()}, kUnit, &unit.name, &rest)) return {};
  unit.is_compound =
      !rest.empty() && (unit.name.front() == 'm' || unit.name.front() == 'h') && unit.name != "ms";
  // Only the size of a unit matters, so "1 second" agrees with "2 seconds".
  if (unit.name.starts_with("sec")) unit.name = "s";
  if (unit.name.starts_with("min")) unit.name = "min";
  if (unit.name.starts_with("hour")) unit.name = "h";
  return unit;
}

}  // namespace sweep
