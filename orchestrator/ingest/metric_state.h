#pragma once

#include <deque>
#include <optional>
#include <string>

#include "orchestrator/ingest/step_tracker.h"

namespace sweep {

// What one attempt has reported under one name. It decides between several sources of that name. Here a value
// is "logged" if it comes from a library or a file, and "printed" if it comes from free text.
class MetricState {
 public:
  enum class Use { kDrop, kEpochsOnly, kStepsOnly, kEpochsAndSteps };
  // What the figure's own line says that it is about.
  enum class Span { kUnknown, kPartOfEpoch, kEpoch };

  explicit MetricState(std::string printable_name) : name(std::move(printable_name)) {}

  // Notes the figure, and says how to use it. A printed figure that rounds the latest logged one is replaced
  // by it.
  Use admit(Metric& metric, Span span);

  std::optional<MetricSource> owner() const { return owner_; }
  // Whether the value is a copy of a recently logged one, perhaps rounded or as a percentage.
  bool was_logged(const Metric& metric) const;
  bool is_logged_before_printed() const { return is_logged_before_printed_; }
  // Whether a library gets each batch's value, and the output gives the epoch's.
  bool has_printed_means() const { return has_printed_means_; }
  // Whether the last printed value is none of the logged ones, so the two may be different things.
  bool do_sources_disagree() const {
    return unlogged_print_ && !logged_.empty() && !has_printed_means_ &&
           !was_logged({name, *unlogged_print_});
  }

  std::string name;
  StepSeries steps;
  // The values that a framework logged last in training, and else first after it.
  std::optional<double> last_in_training;
  std::optional<double> first_after_training;

 private:
  struct Range {
    double low = 0;
    double high = 0;
  };

  Use admit_printed(Metric& metric, Span span);
  void note_logged(const Metric& metric);

  std::optional<MetricSource> owner_;  // the first source of the highest rank
  std::deque<double> logged_;          // the owner's latest values
  double latest_of_any_library_ = NAN;
  std::optional<Range> logged_since_print_;
  std::optional<Metric> unprinted_log_;   // the latest logged figure, if no printed one matches it
  std::optional<double> unlogged_print_;  // the latest printed value, if no logged one matches it
  bool is_logged_before_printed_ = false;
  bool has_printed_means_ = false;
};

}  // namespace sweep
