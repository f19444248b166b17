#include "orchestrator/cli/running_command.h"
#include "orchestrator/config/source_file.h"

namespace sweep {
namespace {

class RunCommand : public RunningCommand {
 public:
  Syntax syntax() override {
    std::vector<Option> options = running_options();
    options.insert(options.begin(), {"FILE", "", "The sweep file", &file_});
    return {"run", "Run the trials of a sweep file that have not run yet", options,
            "  sweep run sweep.yaml -j 4\n"
            "  sweep run sweep.yaml --set parameters.epochs=50 --sweep longer",
            true};
  }

  int find_and_run(const CommonOptions& common) override {
    return run_missing({file_, read_source_file(file_)}, common.sweep, common);
  }

 private:
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace sweep
