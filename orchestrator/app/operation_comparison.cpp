#include "orchestrator/app/operation_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/error.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

// One epoch of the range, or some steps, beginning at `first` if there is room.
EpochRange part_to_profile(EpochRange range, std::int64_t first, std::int64_t count) {
  // The profiler starts when the epoch before has been reported.
  range.first = std::max<std::int64_t>(range.first, 2);
  if (range.empty())
    throw UsageError(
        "--ops cannot profile a trial's first epoch, and this comparison needs it; leave out --ops");
  first = std::max(range.first, std::min(first, range.last - count + 1));
  return {range.trial, first, std::min(range.last, first + count - 1), range.is_by_step};
}

Value rounded_calls(double calls) {
  const double rounded = std::round(calls * 100) / 100;
  return rounded == std::floor(rounded) ? Value(static_cast<std::int64_t>(rounded)) : Value(rounded);
}

}  // namespace

OperationComparison::OperationComparison(ComparedEpochs compared) : compared_(std::move(compared)) {
  // A framework's profiler takes about a gigabyte for a minute of small operations.
  constexpr Seconds kMaxRecorded = 20;
  constexpr Seconds kSpanOfSteps = 1;
  const auto& [finding, normal_epochs, slow_epochs, normal_seconds, slow_seconds] = compared_;
  const std::int64_t count =
      slow_epochs.is_by_step ? std::max<std::int64_t>(1, std::llround(kSpanOfSteps / slow_seconds)) : 1;
  const double share = slow_seconds > kMaxRecorded ? kMaxRecorded / slow_seconds : 0;
  // A step's first slow epoch may be only partly slow.
  const bool is_ramp = finding && finding->kind == FindingKind::kRamp;
  profiles_ = {
      {"normal", part_to_profile(normal_epochs, normal_epochs.first, count), share * normal_seconds},
      {"slow", part_to_profile(slow_epochs, is_ramp ? slow_epochs.last : slow_epochs.first + count, count),
       share * slow_seconds}};
}

std::string OperationComparison::describe_epochs() const {
  return ComparedEpochs{.normal = normal().epochs, .slow = slow().epochs}.describe();
}

bool OperationComparison::is_complete() const {
  return normal().seconds > 0 && slow().seconds > 0;
}

std::vector<Fields> OperationComparison::rows() const {
  std::map<std::string, std::pair<OperationTotals, OperationTotals>> both;
  for (const auto& [name, totals] : normal().operations) both[name].first = totals;
  for (const auto& [name, totals] : slow().operations) both[name].second = totals;
  std::vector<Fields> rows;
  rows.reserve(both.size());
  for (const auto& [name, totals] : both) {
    rows.push_back({{"name", name},
                    {"normal_seconds", rounded_seconds(totals.first.seconds)},
                    {"slow_seconds", rounded_seconds(totals.second.seconds)},
                    {"normal_calls", rounded_calls(totals.first.calls)},
                    {"slow_calls", rounded_calls(totals.second.calls)}});
  }
  std::ranges::stable_sort(rows, {}, [](const Fields& row) {
    return field(row, "normal_seconds").real() - field(row, "slow_seconds").real();
  });
  return rows;
}

std::string OperationComparison::conclusion() const {
  constexpr double kMinShareInOperations = 0.3;
  const Seconds lost = slow().seconds - normal().seconds;
  const Seconds lost_before = compared_.slow_seconds - compared_.normal_seconds;
  const std::string times = fmt::format("{} against {} under {}'s profiler", format_duration(slow().seconds),
                                        format_duration(normal().seconds), slow().framework);
  std::string text =
      slow().is_extrapolated ? "Only the start of each was recorded, and the figures are scaled up. " : "";
  if (!compared_.finding) return text + fmt::format("The trial has no finding. These took {}.", times);

  // The profiler slows both epochs, which lowers their ratio but not their difference.
  const double ratio = slow().seconds / normal().seconds;
  const bool has_come_back =
      ratio >= std::sqrt(compared_.finding->ratio()) || (lost >= lost_before / 2 && ratio >= 1.25);
  text += fmt::format("The slowdown {}: {}, and {} against {} the first time.",
                      has_come_back ? "came back" : "did not come back", times,
                      format_duration(compared_.slow_seconds), format_duration(compared_.normal_seconds));
  if (!has_come_back) return text + " So these figures do not explain it.";
  Seconds in_operations = 0;
  for (const auto& [name, totals] : slow().operations) in_operations += totals.seconds;
  for (const auto& [name, totals] : normal().operations) in_operations -= totals.seconds;
  return text +
         (in_operations < kMinShareInOperations * lost
              ? " Most of the time was lost outside the operations; leave out --ops to see it by function."
              : "");
}

void OperationComparison::write_trace(std::FILE* out) const {
  fmt::print(out, "{{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n{},\n{}\n]}}\n", normal().trace_events,
             slow().trace_events);
}

}  // namespace sweep
