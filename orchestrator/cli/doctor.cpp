#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/log_doctor.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/solo_run.h"
#include "orchestrator/app/stored_trial.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/read_log.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/store/annotations.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

class DoctorCommand : public Command {
 public:
  Syntax syntax() override {
    return {"doctor",
            "Say what slowed down, when, by how much, and why",
            {{"--confirm", "TRIAL", "Run it again alone, to tell the script from the machine", &confirmed_},
             {"--log", "FILE", "Examine a saved training log instead; - for standard input", &log_},
             {"--baseline", "FILE", "A log of a healthy run, to compare that one with", &baseline_},
             scrape_option(patterns_)},
            "  sweep doctor\n"
            "  sweep doctor --confirm 41\n"
            "  sweep doctor --log slow.log --baseline fresh.log\n"
            "  sweep doctor --log out.txt --scrape 'took (?P<seconds>[0-9.]+)'",
            true};
  }

  int run(const CommonOptions& common) override {
    if (!log_ && (baseline_ || !patterns_.empty()))
      throw UsageError("--baseline and --scrape go with --log FILE");
    if (log_ && confirmed_)
      throw UsageError("--confirm reruns a trial of a sweep, so it does not go with --log");
    if (confirmed_) return confirm_trial(common);
    Diagnosis diagnosis;
    if (log_) {
      const Timeline log = timed_log(*log_);
      const auto baseline = baseline_ ? std::optional(timed_log(*baseline_)) : std::nullopt;
      if (baseline && baseline->is_by_step != log.is_by_step)
        throw UsageError("one log is timed by step and the other by epoch, so they cannot be compared");
      diagnosis = diagnose_log(log, baseline);
    } else {
      read_sweep(common, [&](const SweepReader& reader) { diagnosis = diagnose(reader); });
    }
    write_diagnosis(diagnosis, std::nullopt, common.format_or(), stdout);
    return kDone;
  }

 private:
  Timeline timed_log(const std::string& path) const {
    ScratchTrial epochs(this_host());
    read_log(path, patterns_, {}, epochs);
    Timeline log = epochs.finish_as_timeline();
    if (auto by_step = timeline_by_step(log)) return std::move(*by_step);
    if (std::ranges::any_of(log.epochs, [](const Epoch& epoch) { return epoch.seconds > 0; })) return log;
    throw UsageError(fmt::format(
        "{} has {}. Point to each time with a pattern, as in --scrape 'TIME: (?P<seconds>[0-9.]+)'; `sweep "
        "read` shows "
        "what is read",
        in_quotes(path), log.epochs.empty() ? "no epoch that can be read" : "epochs, but no times for them"));
  }

  int confirm_trial(const CommonOptions& common) const {
    const std::int64_t number = *confirmed_;
    std::string sweep_name;
    StoredTrial stored;
    Timeline original;
    Diagnosis diagnosis;
    read_sweep(common, [&](const SweepReader& reader) {
      sweep_name = reader.sweep().name;
      stored = load_stored_trial(reader, number);
      require_no_running_sweep(reader.database());
      original = load_timed_timeline(reader, number);
      diagnosis = diagnose(reader);
    });
    if (original.epochs.empty())
      throw UsageError(
          fmt::format("trial {0} has no epoch to compare with; `sweep rerun {0}` just runs it", number));
    std::erase_if(diagnosis.findings,
                  [&](const Finding& each) { return std::ranges::count(each.trials(), number) == 0; });
    diagnosis.notes.clear();
    for (Finding& finding : diagnosis.findings) finding.is_being_confirmed = true;
    std::optional<Finding> worst;
    if (!diagnosis.findings.empty()) worst = std::ranges::max(diagnosis.findings, {}, &Finding::ratio);

    const std::int64_t last = epochs_to_confirm(original, worst);
    const char* unit = original.is_by_step ? "step" : "epoch";
    say(fmt::format("Running trial {} alone, to {} {}. Its stored result stays as it is.", number, unit,
                    last));
    const SoloResult rerun = run_solo(stored.sweep, stored.trial, {last, original.is_by_step});
    if (rerun.signal) return kSignalBase + *rerun.signal;
    if (!rerun.failure.empty()) say("The rerun failed: " + rerun.failure);
    Confirmation confirmation = confirm(original, worst, rerun.timeline);
    if (original.is_by_step) confirmation.text = reworded_for_steps(confirmation.text);
    write_diagnosis(diagnosis, confirmation, common.format_or(), stdout);
    if (!rerun.failure.empty()) return kTrialFailed;
    keep_verdict({common.db, sweep_name}, confirmation);
    return kDone;
  }

  void keep_verdict(const CommonOptions& common, const Confirmation& confirmation) const try {
    Database database = open_database(common.database(), Database::Access::kWrite);
    store_confirmation({database, choose_sweep(database, common.sweep)}, *confirmed_,
                       fields_of(confirmation));
  } catch (const EnvironmentError& error) {
    warn(fmt::format("the verdict is not kept: {}", error.what()));
  }

  std::optional<std::int64_t> confirmed_;
  std::optional<std::string> log_;
  std::optional<std::string> baseline_;
  std::vector<std::string> patterns_;
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() {
  return std::make_unique<DoctorCommand>();
}

}  // namespace sweep
