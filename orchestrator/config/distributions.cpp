#include "orchestrator/config/distributions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/units.h"
#include "orchestrator/config/range.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

using Family = Distribution::Family;

// Reads one continuous distribution, or its rounded q_ form.
class DistributionReader {
 public:
  DistributionReader(const Node& parameter, const std::string& name, Diagnostics& diagnostics)
      : node_(parameter),
        name_(name),
        is_rounded_(name.starts_with("q_")),
        family_(name.ends_with("normal") ? Family::kNormal
                : name.ends_with("beta") ? Family::kBeta
                                         : Family::kUniform),
        diagnostics_(diagnostics) {}

  Parameter read() {
    reject_unrelated_keys();
    Distribution distribution = family_ == Family::kUniform ? read_uniform()
                                : family_ == Family::kNormal
                                    ? Distribution{family_, read_real("mu", 0), read_positive("sigma")}
                                    : Distribution{family_, read_shape("a"), read_shape("b")};
    distribution.is_log = name_.find("log_") != std::string::npos;
    const double low = distribution.quantile(0);
    const double high = distribution.quantile(1);
    if (!std::isfinite(high - low) || (distribution.is_log && !std::isnormal(low))) {
      diagnostics_.fail(node_.key_where,
                        fmt::format("the values of {} are too large or small for a number{}",
                                    in_quotes(node_.key), takes_exponents() ? "; " + exponent_hint() : ""));
    }
    Parameter parameter{.distribution = distribution};
    if (takes_exponents())
      parameter.bounds =
          name_.starts_with("inv_") ? Parameter::Bounds::kNegatedExponents : Parameter::Bounds::kExponents;
    if (is_rounded_) {
      parameter.choices = read_multiples(node_, low, high, diagnostics_);
      if (low > 0 && family_ == Family::kUniform && parameter.choices.at(0).real() == 0)
        diagnostics_.warn(
            node_.key_where,
            fmt::format("rounding to 'q' can make {} 0; raise 'min' or lower 'q', which is 1 unless given",
                        in_quotes(node_.key)));
    } else if (low == high) {
      parameter.choices.add(low);
    }
    if (!parameter.varies()) parameter.distribution.reset();
    return parameter;
  }

 private:
  bool takes_exponents() const { return name_.ends_with("log_uniform"); }
  std::string exponent_hint() const {
    return fmt::format("'{0}' takes exponents of e, and '{0}_values' takes the values themselves", name_);
  }

  void reject_unrelated_keys() const {
    const std::string_view own = family_ == Family::kUniform  ? "min and max"
                                 : family_ == Family::kNormal ? "mu and sigma"
                                                              : "a and b";
    for (const std::string key : {"min", "max", "mu", "sigma", "a", "b", "step", "q"}) {
      const Node* given = node_.find(key);
      const bool is_own = key == "q" ? is_rounded_ : own.starts_with(key + " ") || own.ends_with(" " + key);
      if (given == nullptr || is_own) continue;
      const bool wants_rounding = !is_rounded_ && (key == "q" || key == "step") && !name_.starts_with("inv_");
      diagnostics_.fail(
          given->key_where,
          fmt::format("the distribution '{}' takes {}, not '{}'; {}", name_, own, key,
                      wants_rounding ? fmt::format("for steps, use 'q_{}' with 'q'", name_) : "remove it"));
    }
  }

  double read_real(const char* key, double fallback) const {
    const Node* given = node_.find(key);
    return given == nullptr ? fallback : read_number(*given, diagnostics_).real();
  }

  double read_positive(const char* key) const {
    const double value = read_real(key, 1);
    if (value <= 0) fail_expecting(*node_.find(key), "above 0", diagnostics_);
    return value;
  }

  double read_shape(const char* key) const {
    const double value = read_real(key, 1);
    if (value < 0.01 || value > 1e6) fail_expecting(*node_.find(key), "from 0.01 to 1000000", diagnostics_);
    return value;
  }

  Distribution read_uniform() {
    const auto [min, max] = read_bounds(node_, diagnostics_);
    if (name_.ends_with("_values")) return {family_, read_positive("min"), max.real()};
    if (!takes_exponents()) return {family_, min.real(), max.real()};
    const double sign = name_.starts_with("inv_") ? -1 : 1;
    const auto [low, high] = std::minmax({std::exp(sign * min.real()), std::exp(sign * max.real())});
    if (min.real() > 0 && (max.real() <= 1 || max.real() > 30 || min.real() < 0.05) && std::isfinite(high)) {
      diagnostics_.warn(
          node_.find("distribution")->where,
          fmt::format("{} will be between {} and {}, which is probably a mistake: {}", in_quotes(node_.key),
                      format_number(low), format_number(high), exponent_hint()));
    }
    return {family_, low, high};
  }

  const Node& node_;
  std::string name_;
  bool is_rounded_;
  Family family_;
  Diagnostics& diagnostics_;
};

}  // namespace

std::string read_distribution_name(const Node& parameter, const Diagnostics& diagnostics) {
  const Node* node = parameter.find("distribution");
  if (node == nullptr) return "";
  // The nearest spelling would be `log_uniform`, whose ends are exponents.
  if (node->text == "loguniform" || node->text == "log-uniform")
    diagnostics.fail(node->where, "there is no such distribution; did you mean 'log_uniform_values'?");
  return read_choice(
      *node,
      {"constant", "categorical", "int_uniform", "q_uniform", "uniform", "log_uniform", "log_uniform_values",
       "q_log_uniform", "q_log_uniform_values", "inv_log_uniform", "inv_log_uniform_values", "normal",
       "q_normal", "log_normal", "q_log_normal", "beta", "q_beta", "categorical_w_probabilities"},
      diagnostics);
}

Parameter read_numeric(const Node& parameter, bool is_grid, Diagnostics& diagnostics) {
  std::string name = read_distribution_name(parameter, diagnostics);
  const bool is_plain_range =
      name.empty() || name == "constant" || name.starts_with("categorical") || name == "int_uniform";
  if (is_plain_range && parameter.find("min") == nullptr &&
      (parameter.find("mu") != nullptr || parameter.find("sigma") != nullptr))
    diagnostics.fail(parameter.key_where,
                     "'mu' and 'sigma' need 'distribution: normal' or 'distribution: log_normal'");
  if (is_grid && !is_plain_range && name != "q_uniform") {
    diagnostics.fail(
        parameter.find("distribution")->where,
        fmt::format("a grid cannot use the distribution '{}'{}; set 'method: bayes' or 'random', or list the "
                    "values of {}, or give it min, max and step",
                    name,
                    name.ends_with("log_uniform")
                        ? fmt::format(" (whose bounds are exponents, unlike those of '{}_values')", name)
                        : "",
                    in_quotes(parameter.key)));
  }
  if (!is_grid && is_plain_range && parameter.find("step") == nullptr && parameter.find("q") == nullptr) {
    const auto [min, max] = read_bounds(parameter, diagnostics);
    if (min.kind() != Value::Kind::kInteger || max.kind() != Value::Kind::kInteger) {
      if (name.empty()) return DistributionReader(parameter, "uniform", diagnostics).read();
      diagnostics.fail(
          parameter.find("distribution")->where,
          fmt::format("'{}' needs integer bounds; for any number between them, use 'uniform'", name));
    }
  }
  if (!is_grid && name.empty() && parameter.children.size() == 2 && parameter.find("q") == nullptr &&
      parameter.find("step") == nullptr && parameter.find("min")->text == "0" &&
      parameter.find("max")->text == "1") {
    diagnostics.warn(parameter.key_where,
                     in_quotes(parameter.key) +
                         " is 0 or 1, since both bounds are integers; write 1.0 for any number between");
  }
  if (is_grid || is_plain_range) return {.choices = read_range(parameter, name, diagnostics)};
  return DistributionReader(parameter, name, diagnostics).read();
}

}  // namespace sweep
