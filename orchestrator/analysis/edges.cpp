#include "orchestrator/analysis/edges.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"

namespace sweep {
namespace {

constexpr std::size_t kMinPoints = 5;

// The best few must all lie there, or all the points that do must be the best. A tie shows nothing.
bool is_crowded(const RangeEnd& end, const std::vector<RankedPoint>& points) {
  const auto is_at_end = [&](const RankedPoint& each) {
    const Value* value = find_path(each.point, end.parameter);
    return value != nullptr && value->is_number() &&
           (end.is_upper ? value->real() >= end.zone : value->real() <= end.zone);
  };
  const auto first_elsewhere = std::ranges::find_if_not(points, is_at_end);
  const auto leading = static_cast<std::size_t>(first_elsewhere - points.begin());
  if (leading == 0 || (first_elsewhere != points.end() && first_elsewhere->value == points.front().value))
    return false;
  return leading >= std::clamp<std::size_t>(points.size() / 10, 3, 5) ||
         std::none_of(first_elsewhere, points.end(), is_at_end);
}

}  // namespace

std::vector<std::string> advise_on_edges(const std::vector<RangeEnd>& ends,
                                         const std::vector<RankedPoint>& points) {
  std::vector<std::string> advice;
  if (points.size() < kMinPoints || points.front().value == points.back().value) return advice;
  for (const RangeEnd& end : ends) {
    if (!is_crowded(end, points)) continue;
    advice.push_back(fmt::format("The best points lie against the {} edge of {} ({:.6g}). To widen it, {}",
                                 end.is_upper ? "upper" : "lower", in_quotes(end.parameter), end.limit,
                                 end.remedy));
  }
  return advice;
}

}  // namespace sweep
