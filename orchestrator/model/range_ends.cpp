#include "orchestrator/model/range_ends.h"

#include <fmt/format.h>

#include <cmath>

#include "orchestrator/model/unit_cube.h"

namespace sweep {
namespace {

constexpr double kZoneShare = 0.1;

struct Extent {
  double low = 0;
  double high = 0;
  double low_zone = 0;
  double high_zone = 0;
  double log_step = 0;  // the factor by which to widen it, or 0 if its scale is linear
  double step = 0;      // the amount by which to widen a linear one
  bool has_integers = false;
  bool is_list = false;
  double spacing = 0;  // of a stepped range, whose stored trials must stay on its steps
};

std::optional<Extent> extent_of(const Dimension& dimension) {
  const Parameter& parameter = dimension.parameter();
  const auto& distribution = parameter.distribution;
  const std::int64_t cells = dimension.cells();
  // One of two values is always at an end.
  if (!dimension.is_ordered() || !parameter.zipped.empty() || (cells > 0 && cells < 3)) return std::nullopt;
  if (distribution && distribution->family != Distribution::Family::kUniform) return std::nullopt;
  const auto at = [&](double share) {
    return cells == 0 ? distribution->quantile(share) : dimension.value_in(dimension.cell_at(share)).real();
  };
  Extent extent{at(0), at(1), at(kZoneShare), at(1 - kZoneShare)};
  extent.has_integers = cells > 0 && dimension.value_in(0).integer() && dimension.value_in(1).integer();
  extent.is_list = !distribution && !parameter.choices.is_range();
  const double steps = extent.is_list ? static_cast<double>(cells - 1) : 2;
  const double middle = extent.is_list ? dimension.value_in((cells - 1) / 2).real() : at(0.5);
  const bool is_log = distribution ? distribution->is_log
                                   : extent.is_list && extent.low > 0 && extent.high >= 4 * extent.low &&
                                         middle <= 1.1 * std::sqrt(extent.low * extent.high);
  if (is_log) extent.log_step = std::min(10.0, std::pow(extent.high / extent.low, 1 / steps));
  extent.step = (extent.high - extent.low) / steps;
  if (cells > 0 && !extent.is_list && !is_log) {
    extent.spacing = dimension.value_in(1).real() - dimension.value_in(0).real();
    extent.step = extent.spacing * std::round(extent.step / extent.spacing);
  }
  return extent;
}

std::optional<double> wider_limit(const Extent& extent, bool is_upper) {
  const auto& [low, high, low_zone, high_zone, log_step, step, has_integers, is_list, spacing] = extent;
  if (!is_upper) {
    if (low == 0 || (has_integers && low == 1)) return std::nullopt;
    if (log_step > 0) return low / log_step;
    if (low < 0 || low > step) return low - step;
    if (spacing == 0) return has_integers ? low / 2 : is_list ? 0 : low / 10;
    const double steps_down = std::floor((has_integers ? low - 1 : low) / spacing + 1e-9);
    return steps_down > 0 ? std::optional(std::max(0.0, low - steps_down * spacing)) : std::nullopt;
  }
  const bool may_be_a_share = low >= 0 && high <= 1 && log_step == 0;
  if (may_be_a_share && high == 1) return std::nullopt;
  if (may_be_a_share && high + step >= 1 && spacing == 0) return (1 + high) / 2;
  if (may_be_a_share && high + step >= 1)
    return high + spacing <= 1 ? std::optional(high + spacing) : std::nullopt;
  return log_step > 0 ? high * log_step : high + step;
}

std::string describe_remedy(const Parameter& parameter, const Extent& extent, bool is_upper, double limit) {
  const bool is_exponent = parameter.bounds != Parameter::Bounds::kValues;
  const bool is_negated = parameter.bounds == Parameter::Bounds::kNegatedExponents;
  if (is_exponent) limit = is_negated ? -std::log(limit) : std::log(limit);
  const std::string value = extent.has_integers && !is_exponent
                                ? fmt::format("{:.0f}", limit)
                                : fmt::format("{:.4g}", std::abs(limit) < 1e-12 * extent.spacing ? 0 : limit);
  if (extent.is_list) return fmt::format("add {} to its values", value);
  return (is_upper != is_negated ? "raise its 'max' to " : "lower its 'min' to ") + value;
}

}  // namespace

std::vector<RangeEnd> movable_range_ends(const Space& space) {
  std::vector<RangeEnd> ends;
  const UnitCube cube(space);
  for (const Dimension& dimension : cube.dimensions()) {
    const std::string& name = dimension.parameter().name;
    const auto extent = names_a_seed(name) || name.ends_with("fold") ? std::nullopt : extent_of(dimension);
    for (const bool is_upper : {false, true}) {
      const auto wider = extent ? wider_limit(*extent, is_upper) : std::nullopt;
      if (!wider) continue;
      ends.push_back({name, is_upper, is_upper ? extent->high : extent->low,
                      is_upper ? extent->high_zone : extent->low_zone,
                      describe_remedy(dimension.parameter(), *extent, is_upper, *wider)});
    }
  }
  return ends;
}

}  // namespace sweep
