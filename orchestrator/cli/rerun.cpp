#include "orchestrator/app/rerun.h"

#include <fmt/format.h>

#include "orchestrator/app/stored_trial.h"
#include "orchestrator/cli/read_sweep.h"

namespace sweep {
namespace {

class RerunCommand : public Command {
 public:
  Syntax syntax() override {
    return {"rerun",
            "Run one trial again in the foreground, storing nothing",
            {{"TRIAL", "", "The trial's number", &number_},
             {"--dir", "DIR", "Its folder, to keep its files (else a temporary one)", &folder_}},
            "  sweep rerun 41\n"
            "  sweep rerun 41 --dir best-model"};
  }

  int run(const CommonOptions& common) override {
    StoredTrial stored;
    read_sweep(common, [&](const SweepReader& reader) { stored = load_stored_trial(reader, number_); });
    const RerunResult result = rerun_in_foreground(stored, folder_);
    if (result.interruption) return kSignalBase + *result.interruption;
    return result.has_succeeded ? kDone : kTrialFailed;
  }

 private:
  std::int64_t number_ = 0;
  std::optional<std::string> folder_;
};

}  // namespace

std::unique_ptr<Command> make_rerun_command() {
  return std::make_unique<RerunCommand>();
}

}  // namespace sweep
