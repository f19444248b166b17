#include "orchestrator/model/distribution.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "orchestrator/base/units.h"

namespace sweep {
namespace {

namespace policies = boost::math::policies;
using Policy =
    policies::policy<policies::promote_double<false>, policies::evaluation_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>>;

}  // namespace

double normal_quantile(double unit) {
  constexpr double kTail = 1e-9;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::clamp(unit, kTail, 1 - kTail), Policy());
}

double normal_cdf(double deviations) {
  return std::erfc(-deviations / std::numbers::sqrt2) / 2;
}

double Distribution::quantile(double unit) const {
  unit = std::clamp(unit, 0.0, 1.0);
  if (family == Family::kBeta) return boost::math::ibeta_inv(first, second, unit, Policy());
  if (family == Family::kNormal) {
    const double value = first + second * normal_quantile(unit);
    return is_log ? std::exp(value) : value;
  }
  if (!is_log || unit == 0 || unit == 1) return std::lerp(first, second, unit);
  return std::clamp(std::exp(std::lerp(std::log(first), std::log(second), unit)), first, second);
}

double Distribution::unit_of(double value) const {
  if (family == Family::kBeta)
    return boost::math::ibeta(first, second, std::clamp(value, 0.0, 1.0), Policy());
  if (is_log && value <= 0) return 0;
  const auto scaled = [&](double number) { return is_log ? std::log(number) : number; };
  if (family == Family::kNormal) return normal_cdf((scaled(value) - first) / second);
  return std::clamp((scaled(value) - scaled(first)) / (scaled(second) - scaled(first)), 0.0, 1.0);
}

double Distribution::short_quantile(double unit) const {
  const double exact = quantile(unit);
  for (int digits = 6; digits < 17; ++digits) {
    const double rounded = parse_real(fmt::format("{:.{}g}", exact, digits)).value_or(exact);
    if (std::abs(unit_of(rounded) - unit) < 1e-6 && contains(rounded)) return rounded;
  }
  return exact;
}

std::string Distribution::identity() const {
  return fmt::format("{} {} {} {}", static_cast<int>(family), first, second, is_log);
}

}  // namespace sweep
