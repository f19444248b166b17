#include "orchestrator/model/distribution.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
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

double normal_quantile(double probability) {
  constexpr double kTail = 1e-9;
  return -std::numbers::sqrt2 *
         boost::math::erfc_inv(2 * std::clamp(probability, kTail, 1 - kTail), Policy());
}

double normal_cdf(double z) {
  return std::erfc(-z / std::numbers::sqrt2) / 2;
}

double student_quantile(double probability, double degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t_distribution<double, Policy>(degrees_of_freedom),
                               probability);
}

double Distribution::quantile(double probability) const {
  probability = std::clamp(probability, 0.0, 1.0);
  if (family == Family::kBeta) return boost::math::ibeta_inv(first, second, probability, Policy());
  if (family == Family::kNormal) {
    const double value = first + second * normal_quantile(probability);
    return is_log ? std::exp(value) : value;
  }
  if (!is_log || probability == 0 || probability == 1) return std::lerp(first, second, probability);
  return std::clamp(std::exp(std::lerp(std::log(first), std::log(second), probability)), first, second);
}

double Distribution::cdf(double value) const {
  if (family == Family::kBeta)
    return boost::math::ibeta(first, second, std::clamp(value, 0.0, 1.0), Policy());
  if (is_log && value <= 0) return 0;
  const auto scaled = [&](double number) { return is_log ? std::log(number) : number; };
  if (family == Family::kNormal) return normal_cdf((scaled(value) - first) / second);
  return std::clamp((scaled(value) - scaled(first)) / (scaled(second) - scaled(first)), 0.0, 1.0);
}

double Distribution::rounded_quantile(double probability) const {
  const double exact = quantile(probability);
  for (int digits = 6; digits < 17; ++digits) {
    const double rounded = parse_real(fmt::format("{:.{}g}", exact, digits)).value_or(exact);
    if (std::abs(cdf(rounded) - probability) < 1e-6 && contains(rounded)) return rounded;
  }
  return exact;
}

std::string Distribution::identity() const {
  return fmt::format("{} {} {} {}", static_cast<int>(family), first, second, is_log);
}

}  // namespace sweep
