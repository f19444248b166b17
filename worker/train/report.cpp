#include "worker/train/report.h"

#include <fmt/core.h>

#include <cmath>

#include "worker/base/text.h"

namespace worker {
namespace {

std::string json_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{:.9g}", value);
}

std::string json_fields(std::string_view prefix, const Metrics& metrics, bool has_classes) {
  return fmt::format(R"(, "{0}loss": {1}, "{0}{2}": {3})", prefix, json_number(metrics.loss),
                     has_classes ? "accuracy" : "mae", json_number(metrics.metric));
}

}  // namespace

std::string epoch_line(const EpochReport& report) {
  std::string fields = json_fields("", report.result.train, report.has_classes);
  if (report.result.validation) fields += json_fields("val_", *report.result.validation, report.has_classes);
  return fmt::format("@sweep {{\"epoch\": {}, \"seconds\": {:.6f}{}, \"parameters\": {}}}\n", report.epoch,
                     report.seconds, fields, report.parameters);
}

std::string summary(const Dataset& data, const Network& network) {
  std::string shape = std::to_string(data.input_count());
  for (std::size_t i = 0; i < network.layer_count(); ++i) shape += fmt::format("-{}", network.units(i));
  return fmt::format("{} of {} on {} rows, validating on {}; network {} with {} parameters",
                     data.has_classes() ? "classification" : "regression",
                     in_quotes(data.table().target.name), data.split().train.size(),
                     data.split().validation.size(), shape, network.parameter_count());
}

}  // namespace worker
