#pragma once

#include <optional>
#include <string>

#include "orchestrator/exec/local/epoch_meter.h"
#include "orchestrator/exec/local/epoch_profiler.h"
#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/exec/local/output_tails.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/ingest/files/metric_files.h"
#include "orchestrator/ingest/output_reader.h"
#include "orchestrator/ports/executor.h"

namespace sweep {

// Turns the records that a guardian sends about one attempt into calls to its listener.
class LocalAttempt {
 public:
  // The references must outlive the attempt.
  struct Context {
    EventLoop& loop;
    AttemptListener& listener;
    Monitor& monitor;
    Profiler& profiler;
    const PythonFiles& python;
    ScriptChangeDetector& script_changes;
    const LoadedSweep& sweep;
    const ParsingRules& rules;
    int slot;
    pid_t guardian;
  };

  LocalAttempt(const Context& context, const Trial& trial, Invocation invocation);

  // Takes any record but kEnded.
  void on_record(const guardian::Record& record);

  // One of these ends the attempt. The caller passes the result to the listener.
  Exit finish(const guardian::Record& ended);
  Exit finish_without_guardian();

 private:
  void on_started(const guardian::StartInfo& start);
  void start_profiler(pid_t leader);
  void on_captured(const guardian::Record& record);
  void on_output(const guardian::Record& record);
  void on_epoch(const EpochReport& report);
  void on_window(const StepWindow& window);
  void read_files_after(Seconds delay);
  void finish_sources(Exit& exit);
  void note_code(Exit& exit) const;

  Context context_;
  Invocation invocation_;
  std::optional<std::string> script_hash_;
  MetricCollector collector_;
  OutputReader output_reader_;
  std::optional<MetricFiles> files_;
  EventLoop::Handle files_timer_;
  std::optional<EpochProfiler> profiler_;
  std::optional<EpochMeter> meter_;
  OutputTails tails_;
  Seconds started_at_ = monotonic_seconds();
  Seconds now_ = 0;  // the time of the record that is being handled
  bool has_launched_ = false;
};

}  // namespace sweep
