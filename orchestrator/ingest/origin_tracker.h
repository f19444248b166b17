#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "orchestrator/model/events.h"

namespace sweep {

// Numbers the lines, calls and rows that give figures, and remembers the one behind the objective.
class OriginTracker {
 public:
  using Handler = std::function<void(std::uint32_t origin, std::string_view text)>;

  // `on_origin` may be empty. Otherwise it gets each origin that gives a figure.
  OriginTracker(std::string objective, Handler on_origin)
      : objective_(std::move(objective)), on_origin_(std::move(on_origin)) {}

  // The figures that follow come from this text, which must stay valid until they are stamped.
  void begin(std::string_view text) {
    text_ = text;
    ++current_;
  }
  // Sets the origin of each metric that has none.
  void stamp(std::vector<Metric>& metrics);
  // Call it for each report that is passed on.
  void note_report(const EpochReport& report);

  // Describes where the objective's last value came from. It is empty if there was none.
  std::string describe_objective() const;

 private:
  std::string objective_;
  Handler on_origin_;
  std::string_view text_;
  std::uint32_t current_ = 0;
  std::deque<std::pair<std::uint32_t, std::string>> recent_;  // the latest that held the objective
  std::optional<MetricSource> objective_source_;
  std::int64_t objective_epoch_ = 0;
  std::string objective_text_;
};

}  // namespace sweep
