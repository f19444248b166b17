#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/units.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/trial_comparison.h"

namespace sweep {
namespace {

class CompareCommand : public Command {
 public:
  Syntax syntax() override {
    return {"compare",
            "Show trials side by side: the parameters and code that differ, and the metrics",
            {{"TRIAL", "", "Two or more numbers; SWEEP:NUMBER for one of another sweep", &names_}},
            "  sweep compare 3 41\n"
            "  sweep compare 3 41 --format csv",
            true};
  }

  int run(const CommonOptions& common) override {
    constexpr std::size_t kMaxTrials = 100;
    if (names_.size() < 2 || names_.size() > kMaxTrials)
      throw UsageError(fmt::format("name from 2 to {} trials, as in: sweep compare 3 41", kMaxTrials));
    std::vector<ComparedTrial> trials;
    for (const std::string& name : names_) {
      if (std::ranges::count(names_, name) > 1)
        throw UsageError(fmt::format("{} is named twice", in_quotes(name)));
      const std::size_t colon = name.rfind(':');
      const auto number = parse_integer(name.substr(colon + 1));
      if (!number)
        throw UsageError(fmt::format("a trial is NUMBER or SWEEP:NUMBER, not {}", in_quotes(name)));
      read_sweep(
          {common.db, colon == std::string::npos ? common.sweep : name.substr(0, colon)},
          [&](const SweepReader& reader) { trials.push_back(load_compared_trial(reader, *number, name)); });
    }
    write_rows(compare_trials(trials), common.format_or(), stdout);
    return kDone;
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() {
  return std::make_unique<CompareCommand>();
}

}  // namespace sweep
