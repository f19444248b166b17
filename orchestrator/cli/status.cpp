#include "orchestrator/views/status.h"

#include "orchestrator/cli/read_sweep.h"

namespace sweep {
namespace {

class StatusCommand : public Command {
 public:
  Syntax syntax() override {
    return {"status",
            "Show how far a sweep is, and whether it is running",
            {{"--all", "", "Count the trials outside the present space too", &with_outdated_}},
            "  sweep status\n"
            "  sweep status --format json | jq .counts.failed",
            true};
  }

  int run(const CommonOptions& common) override {
    read_sweep(common, [&](const SweepReader& reader) {
      write_status(reader, with_outdated_, common.format_or(), stdout);
    });
    return kDone;
  }

 private:
  bool with_outdated_ = false;
};

}  // namespace

std::unique_ptr<Command> make_status_command() {
  return std::make_unique<StatusCommand>();
}

}  // namespace sweep
