#include <unistd.h>

#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/trial_details.h"

namespace sweep {
namespace {

class ShowCommand : public Command {
 public:
  Syntax syntax() override {
    return {"show",
            "Show one trial: its parameters, attempts, epochs and curves",
            {{"TRIAL", "", "The trial's number", &trial_},
             {"--plot", "", "Draw the curves even into a pipe", &plots_}},
            "  sweep show 41\n"
            "  sweep show 41 --format csv > curve.csv",
            true};
  }

  int run(const CommonOptions& common) override {
    read_sweep(common, [&](const SweepReader& reader) {
      write_trial_details(reader, trial_, common.format_or(), plots_ || ::isatty(STDOUT_FILENO) != 0, stdout);
    });
    return kDone;
  }

 private:
  std::int64_t trial_ = 0;
  bool plots_ = false;
};

}  // namespace

std::unique_ptr<Command> make_show_command() {
  return std::make_unique<ShowCommand>();
}

}  // namespace sweep
