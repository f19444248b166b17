#include "orchestrator/app/operation_profiles.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/solo_run.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/model/json.h"

namespace sweep {
namespace {

// Tells the trial's processes which profile to record, each time that they ask.
class ProfileSchedule {
 public:
  ProfileSchedule(fs::path folder, const std::vector<OperationProfile*>& profiles)
      : folder_(std::move(folder)) {
    for (OperationProfile* profile : profiles) turns_.push_back({profile});
    std::ranges::sort(turns_, {}, [](const Turn& each) { return each.profile->epochs.first; });
  }

  // A process asks again as soon as it has saved a profile, so only that second question ends the run.
  bool answer(int pid, std::int64_t reached) {
    if (next_ == turns_.size() && pid == last_asker_) return false;
    if (next_ < turns_.size()) advance(reached);
    last_asker_ = pid;
    const bool is_recording = next_ < turns_.size() && turns_[next_].began;
    const OperationProfile* profile = is_recording ? turns_[next_].profile : nullptr;
    const Descriptor pipe = try_open(folder_ / fmt::format("answers-{}", pid), O_WRONLY | O_NONBLOCK);
    return try_write(pipe.get(),
                     profile == nullptr ? "\n" : fmt::format("{} {}\n", profile->name, profile->time_limit));
  }

  void read_results(std::int64_t reached) const {
    for (const Turn& turn : turns_) {
      const std::int64_t count = turn.ended.value_or(reached) - turn.began.value_or(reached);
      if (count > 0) read_result(*turn.profile, static_cast<double>(count));
    }
  }

 private:
  struct Turn {
    OperationProfile* profile = nullptr;
    std::optional<std::int64_t> began;  // the last epoch before it
    std::optional<std::int64_t> ended;
  };

  void advance(std::int64_t reached) {
    Turn& turn = turns_[next_];
    const EpochRange& epochs = turn.profile->epochs;
    if (!turn.began && reached >= epochs.first - 1) turn.began = reached;
    if (!turn.began || reached <= *turn.began + epochs.last - epochs.first) return;
    turn.ended = reached;
    if (++next_ < turns_.size()) advance(reached);
  }

  void read_result(OperationProfile& profile, double count) const {
    constexpr std::size_t kMaxBytes = std::size_t{1} << 30;
    const auto read = [&](const char* ending) {
      return try_read_file(folder_ / (profile.name + ending), kMaxBytes).value_or("");
    };
    const Value result = parse_json(read(".json")).value_or(Value());
    const Fields& fields = result.fields();
    if (fields.empty()) return;
    const double scale = field(fields, "seconds").real() / field(fields, "recorded_seconds").real();
    profile.seconds = field(fields, "seconds").real() / count;
    profile.is_extrapolated = scale > 1;
    profile.framework = field(fields, "framework").argument();
    for (const auto& [name, totals] : field(fields, "operations").fields()) {
      profile.operations[name] = {field(totals.fields(), "calls").real() * scale / count,
                                  field(totals.fields(), "seconds").real() * scale / count};
    }
    profile.trace_events = read(".events");
  }

  fs::path folder_;
  std::vector<Turn> turns_;
  std::size_t next_ = 0;
  int last_asker_ = 0;
};

}  // namespace

OperationRunOutcome profile_operations(StoredTrial stored, std::vector<OperationProfile>& profiles) {
  std::vector<OperationProfile*> own;
  SoloLimit limit;
  for (OperationProfile& profile : profiles) {
    if (profile.epochs.trial != stored.trial.number) continue;
    own.push_back(&profile);
    // The schedule stops it sooner, unless it never asks.
    limit = {std::max(limit.last, 2 * profile.epochs.last + 1), profile.epochs.is_by_step};
  }
  const ScratchFolder folder;
  SweepSpec& spec = stored.sweep.spec;
  spec.env["SWEEP_OPERATIONS"] = folder.path();
  spec.preload.clear();
  spec.samples_stacks = false;
  spec.limits.timeout = spec.limits.stall_timeout = std::nullopt;  // saving a profile can take long
  ProfileSchedule schedule(folder.path(), own);
  const SoloResult result = run_solo(stored.sweep, stored.trial, limit, [&](int pid, std::int64_t reached) {
    return schedule.answer(pid, reached);
  });
  schedule.read_results(result.reached);
  const std::string profiler_failure = try_read_file(folder.path() / "failure").value_or("");
  return {result.signal, profiler_failure.empty() ? result.failure : profiler_failure};
}

}  // namespace sweep
