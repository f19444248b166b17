#include <fmt/format.h>
#include <unistd.h>

#include "orchestrator/app/operation_comparison.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/base/error.h"
#include "orchestrator/cli/output_file.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

void say_wrapped(const std::string& text) {
  say(Terminal(STDERR_FILENO).wrap(text));
}

class ProfileCommand : public Command {
 public:
  Syntax syntax() override {
    return {"profile",
            "Compare a trial's slow epochs with its normal ones, by function",
            {{"TRIAL", "", "The trial's number", &number_},
             {"--ops", "", "Run it again under PyTorch's or TensorFlow's profiler, and compare operations",
              &by_operation_},
             {"-o,--output", "FILE", "Also write a trace for Perfetto", &trace_}},
            "  sweep profile 41\n"
            "  sweep profile 41 --ops -o trace.json",
            true};
  }

  int run(const CommonOptions& common) override {
    if (trace_ && *trace_ != "-") refuse_to_overwrite_database(*trace_, common.database());
    return by_operation_ ? compare_operations(common) : compare_functions(common);
  }

 private:
  int compare_functions(const CommonOptions& common) const {
    ProfileComparison comparison;
    read_sweep(common, [&](const SweepReader& reader) {
      comparison = load_comparison(reader, choose_compared_epochs(reader, number_));
    });
    if (!comparison.has_samples()) {
      throw UsageError(
          fmt::format("trial {} has no samples of those epochs. They are taken of CPython 3.8 to 3.14, "
                      "unless 'profile' is off, the "
                      "epochs are over within a moment, or the system forbids debugging",
                      number_));
    }
    const ComparedEpochs& epochs = comparison.epochs;
    const auto& finding = epochs.finding;
    say_wrapped(finding ? finding->headline()
                        : fmt::format("Trial {} has no finding, so its slowest part is shown.", number_));
    if (finding && is_external(finding->explanation.cause))
      say_wrapped(
          fmt::format("The cause is {}, which slows every function.", name_of(finding->explanation.cause)));
    say_wrapped(fmt::format(
        "Each function's own time, with the libraries that it calls, per {}: {} ({} and {} samples).",
        epochs.slow.is_by_step ? "step" : "epoch", epochs.describe(), comparison.slow.profile.samples,
        comparison.normal.profile.samples));
    write_results(common, comparison.rows_by_function(),
                  [&](std::FILE* out) { write_flame_trace(comparison, out); });
    return kDone;
  }

  int compare_operations(const CommonOptions& common) const {
    std::optional<OperationComparison> comparison;
    std::map<std::int64_t, StoredTrial> trials;
    read_sweep(common, [&](const SweepReader& reader) {
      comparison.emplace(choose_compared_epochs(reader, number_));
      require_no_running_sweep(reader.database());
      for (const OperationProfile& profile : comparison->profiles()) {
        const std::int64_t trial = profile.epochs.trial;
        if (trials.contains(trial)) continue;
        const StoredTrial& stored = trials[trial] = load_stored_trial(reader, trial);
        if (trial != number_ && !files_changed_since(stored.sweep, reader.attempts(trial).back()).empty())
          throw UsageError(
              fmt::format("the normal epochs are trial {}'s, whose code is gone; leave out --ops", trial));
      }
    });
    say_wrapped(fmt::format("Running it again, to profile {}. Its stored result stays as it is.",
                            comparison->describe_epochs()));
    for (auto& [number, stored] : trials) {
      const OperationRunOutcome outcome = profile_operations(std::move(stored), comparison->profiles());
      if (outcome.signal) return kSignalBase + *outcome.signal;
      if (outcome.failure.empty() || comparison->is_complete()) continue;
      say("The rerun failed: " + outcome.failure);
      return kTrialFailed;
    }
    if (!comparison->is_complete()) {
      say_wrapped(
          "No operations were recorded. The trial must reach those epochs, run PyTorch or TensorFlow in "
          "them, and "
          "report them from its main thread. Without --ops, it is compared by function.");
      return kTrialFailed;
    }
    write_results(common, comparison->rows(), [&](std::FILE* out) { comparison->write_trace(out); });
    say_wrapped(comparison->conclusion() + (trace_ ? "" : " -o FILE also writes a trace for Perfetto."));
    return kDone;
  }

  void write_results(const CommonOptions& common, const std::vector<Fields>& rows,
                     const std::function<void(std::FILE*)>& write_trace) const {
    if (trace_ != "-") write_profile_rows(rows, common.format_or(), stdout);
    std::fflush(stdout);
    if (trace_) write_trace_file(*trace_, common.database(), write_trace);
  }

  std::int64_t number_ = 0;
  bool by_operation_ = false;
  std::optional<std::string> trace_;
};

}  // namespace

std::unique_ptr<Command> make_profile_command() {
  return std::make_unique<ProfileCommand>();
}

}  // namespace sweep
