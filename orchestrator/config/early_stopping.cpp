#include "orchestrator/config/early_stopping.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

constexpr std::int64_t kMaxSteps = 1'000'000'000;
constexpr int kMaxBands = 100;

std::int64_t read_count(const Node& node, const char* key, std::int64_t fallback,
                        const Diagnostics& diagnostics) {
  const Node* given = node.find_non_null(key);
  return given == nullptr ? fallback : read_integer(*given, 1, kMaxSteps, diagnostics);
}

void warn_of_unused_keys(const Node& node, const std::string& type, Diagnostics& diagnostics) {
  static const std::map<std::string, std::string> kTypeOfKey = {
      {"max_iter", "hyperband"}, {"s", "hyperband"},       {"eta", "hyperband"},     {"strict", "hyperband"},
      {"min_trials", "median"},  {"patience", "patience"}, {"min_delta", "patience"}};
  for (const Node& entry : node.children) {
    if (const auto needed_type = kTypeOfKey.find(entry.key);
        needed_type != kTypeOfKey.end() && needed_type->second != type)
      diagnostics.warn(entry.key_where, fmt::format("{} is for 'type: {}', and is ignored",
                                                    in_quotes(entry.key), needed_type->second));
  }
}

// Computes the bands as W&B does: down from `max_iter` if that is given, and otherwise up from `min_iter`.
std::vector<std::int64_t> read_bands(const Node& node, double eta, Diagnostics& diagnostics) {
  const Node* min_iter = node.find_non_null("min_iter");
  const Node* max_iter = node.find_non_null("max_iter");
  std::vector<std::int64_t> bands;
  if (max_iter != nullptr && (node.find_non_null("s") != nullptr || min_iter == nullptr)) {
    if (min_iter != nullptr)
      diagnostics.warn(min_iter->key_where, "with 'max_iter' and 's', 'min_iter' is ignored; remove it");
    auto band = static_cast<double>(read_count(node, "max_iter", 0, diagnostics));
    const std::int64_t count =
        std::min<std::int64_t>(read_count(node, "s", kMaxBands, diagnostics), kMaxBands);
    while (std::ssize(bands) < count && (band /= eta) >= 1)
      bands.insert(bands.begin(), static_cast<std::int64_t>(band));
    if (bands.empty())
      diagnostics.fail(max_iter->where,
                       "'max_iter' is below 'eta', so no trial could be stopped early; raise it");
  } else {
    const auto end = static_cast<double>(read_count(node, "max_iter", kMaxSteps + 1, diagnostics));
    auto band = static_cast<double>(read_count(node, "min_iter", 1, diagnostics));
    do {
      bands.push_back(static_cast<std::int64_t>(band));
    } while (std::ssize(bands) < kMaxBands && (band *= eta) < end);
  }
  bands.erase(std::unique(bands.begin(), bands.end()), bands.end());
  return bands;
}

std::optional<EarlyStopping> read_hyperband(const Node& node, Diagnostics& diagnostics) {
  EarlyStopping settings;
  if (const Node* eta = node.find_non_null("eta")) {
    settings.eta = read_number(*eta, diagnostics).real();
    if (settings.eta <= 1) {
      diagnostics.warn(
          eta->where,
          fmt::format("one trial in 'eta' continues at each band, so with 'eta: {}' none is stopped "
                      "early; it must be above 1, and 3 is usual",
                      eta->text));
      return std::nullopt;
    }
  }
  if (const Node* strict = node.find_non_null("strict"))
    settings.is_strict = read_boolean(*strict, diagnostics);
  settings.bands = read_bands(node, settings.eta, diagnostics);
  return settings;
}

std::optional<EarlyStopping> read_rule(const Node& node, Diagnostics& diagnostics) {
  if (node.kind == Node::Kind::kMap) check_keys(node, early_stopping_keys(), diagnostics);
  const Node* type_node = node.kind == Node::Kind::kScalar ? &node : node.find_non_null("type");
  if (type_node == nullptr)
    diagnostics.fail(node.key_where,
                     "'early_terminate' needs a type, as in {type: hyperband, min_iter: 3}, or just auto");
  const std::string type = read_choice(*type_node, {"auto", "hyperband", "median", "patience"}, diagnostics);
  warn_of_unused_keys(node, type, diagnostics);
  if (type == "hyperband") return read_hyperband(node, diagnostics);

  EarlyStopping settings{type == "auto"     ? EarlyStopping::Rule::kAuto
                         : type == "median" ? EarlyStopping::Rule::kMedian
                                            : EarlyStopping::Rule::kPatience};
  settings.first_check = read_count(node, "min_iter", settings.first_check, diagnostics);
  settings.min_trials = read_count(node, "min_trials", settings.min_trials, diagnostics);
  settings.patience = read_count(node, "patience", settings.patience, diagnostics);
  if (const Node* delta = node.find_non_null("min_delta")) {
    settings.min_delta = read_number(*delta, diagnostics).real();
    if (settings.min_delta < 0) fail_expecting(*delta, "0 or more", diagnostics);
  }
  return settings;
}

}  // namespace

std::optional<EarlyStopping> read_early_stopping(const Node& node, Diagnostics& diagnostics) {
  std::optional<EarlyStopping> settings = read_rule(node, diagnostics);
  if (const Node* unit = node.find_non_null("unit"); unit != nullptr && settings) {
    const auto& names = EarlyStopping::kUnitNames;
    const std::string name = read_choice(*unit, {names.begin(), names.end()}, diagnostics);
    settings->unit = static_cast<EarlyStopping::Unit>(std::ranges::find(names, name) - names.begin());
    if (settings->rule == EarlyStopping::Rule::kAuto && settings->unit == EarlyStopping::Unit::kStep)
      diagnostics.fail(
          unit->where,
          "'auto' counts a metric's values, not step numbers; write 'unit: report', or leave 'unit' out");
  }
  return settings;
}

}  // namespace sweep
