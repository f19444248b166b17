#include "orchestrator/cli/command.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/sweep_importance.h"

namespace sweep {
namespace {

class ImportanceCommand : public Command {
 public:
  Syntax syntax() override {
    return {"importance",
            "Say which parameters matter, for the metric and for time",
            {{"--by", "METRIC", "For another metric", &by_},
             {"--all", "", "Include the trials outside the present space", &with_outdated_}},
            "  sweep importance\n"
            "  sweep importance --by val_loss",
            true};
  }

  int run(const CommonOptions& common) override {
    read_sweep(common, [&](const SweepReader& reader) {
      write_importance(estimate_sweep_importance(reader, list_trials(reader, with_outdated_),
                                                 by_ ? by_ : main_metric(reader)),
                       common.format_or(), stdout);
    });
    return kDone;
  }

 private:
  std::optional<std::string> by_;
  bool with_outdated_ = false;
};

}  // namespace

std::unique_ptr<Command> make_importance_command() {
  return std::make_unique<ImportanceCommand>();
}

}  // namespace sweep
