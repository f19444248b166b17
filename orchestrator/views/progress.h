#pragma once

#include <map>
#include <optional>
#include <string>

#include "orchestrator/analysis/live_doctor.h"
#include "orchestrator/base/warning_filter.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/ports/clock.h"
#include "orchestrator/ports/observer.h"
#include "orchestrator/views/console.h"
#include "orchestrator/views/preload_advice.h"
#include "orchestrator/views/progress_events.h"
#include "orchestrator/views/time_left.h"

namespace sweep {

// Shows a run on standard error. A terminal gets a live bar, with failures above it. A pipe gets a line for
// each trial. `events` may be null; otherwise it gets the same news.
class Progress : public Observer {
 public:
  Progress(Clock& clock, const SweepSpec& spec, const History& history, int jobs, PreloadAdvice advice,
           EventStream* events);

  void on_begin(const Trial& trial, bool is_queued) override;
  void on_launch(const Trial& trial, const Launch& launch) override;
  void on_epoch(const Trial& trial, const EpochReport& report) override;
  void on_usage(const Trial& trial, const UsageReport& report) override;
  void on_steps(const Trial& trial, const StepReport& report) override;
  void on_window(const Trial& trial, const StepWindow& window) override;
  void on_end(const Trial& trial, const Exit& exit, const Verdict& verdict) override;
  void on_point_score(const PointScore& score) override;
  void on_point_added(const RequestedPoint& point) override;
  void on_trial_warning(const Trial& trial, const std::string& message) override;
  void on_notice(const std::string& message) override;
  void on_continue() override;
  void on_ranking_warning(const std::string& text);
  // The trials that end from now on are not stored.
  void on_results_lost() { are_results_lost_ = true; }

 private:
  struct Running {
    std::string settings;
    Seconds began = 0;
    bool is_queued = false;
    std::int64_t epoch = 0;
    std::optional<double> objective;
    std::optional<std::string> node;
    std::optional<std::int64_t> step;
  };

  std::string settings_of(const Point& point) const;
  std::string fraction_done() const;
  std::string score(double objective) const;
  std::string end_line(const Trial& trial, const Exit& exit, const Verdict& verdict) const;
  std::string error_output(const Trial& trial, const Exit& exit);
  std::optional<Seconds> estimate_time_left() const;
  std::string bar_line(int width) const;
  std::string running_line(std::int64_t number, const Running& trial) const;
  void warn_of(const std::vector<Finding>& findings);
  void redraw_soon();
  void redraw();

  Clock& clock_;
  const SweepSpec& spec_;
  int jobs_;
  PreloadAdvice advice_;
  Console console_;

  Tally tally_;
  ProgressEvents events_;
  std::map<std::int64_t, Running> running_;
  TimeLeft time_left_;
  LiveDoctor doctor_;
  std::map<Cause, int> findings_shown_;
  Seconds earlier_seconds_;  // counted against `time_budget`
  Seconds began_ = monotonic_seconds();

  std::string last_error_output_;
  std::int64_t last_error_trial_ = 0;
  WarningFilter warnings_;
  bool are_results_lost_ = false;
  bool has_shown_origin_ = false;
  bool is_redraw_due_ = false;
  Clock::Timer redraw_timer_;
};

}  // namespace sweep
