#include "orchestrator/store/usage_rows.h"

namespace sweep {

const std::string& usage_columns() {
  static const std::string kColumns = [] {
    std::string names = "first_epoch, last_epoch, epochs, ended, other_processes, gpu_other_processes";
    for (const SensorInfo& info : all_sensors()) names.append(", ").append(info.column);
    return names;
  }();
  return kColumns;
}

void append_usage(const UsageReport& report, std::vector<Value>& cells) {
  const Resources& resources = report.resources;
  const auto text = [](const std::string& names) { return names.empty() ? Value() : Value(names); };
  cells.insert(cells.end(), {report.first_epoch, report.last_epoch, report.epochs, report.ended,
                             text(resources.other_processes), text(resources.gpu_other_processes)});
  for (const SensorInfo& info : all_sensors()) {
    // To the millionth, which drops the noise of subtracting large counters.
    cells.push_back(resources.has(info.sensor) ? Value(std::round(resources[info.sensor] * 1e6) / 1e6)
                                               : Value());
  }
}

UsageReport read_usage(const Row& row) {
  UsageReport report{row.integer(0), row.integer(1), row.integer(2), row.real(3)};
  report.resources.other_processes = row.text(4);
  report.resources.gpu_other_processes = row.text(5);
  for (int column = 6; const SensorInfo& info : all_sensors())
    report.resources[info.sensor] = row.real(column++);
  return report;
}

}  // namespace sweep
