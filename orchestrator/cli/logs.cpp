#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/ingest/log_file.h"
#include "orchestrator/model/layout.h"

namespace sweep {
namespace {

class LogsCommand : public Command {
 public:
  Syntax syntax() override {
    return {"logs",
            "Print what a trial wrote",
            {{"TRIAL", "", "The trial's number", &trial_},
             {"-f,--follow", "", "Keep printing until the attempt ends", &follows_},
             {"--attempt", "N", "An earlier attempt (else the last)", &attempt_}},
            "  sweep logs 41\n"
            "  sweep logs 41 -f"};
  }

  int run(const CommonOptions& given) override {
    CommonOptions common = given;
    read_sweep(common, [&](const SweepReader& reader) {
      locate(reader);
      common.sweep = reader.sweep().name;  // another may become the latest while we follow
    });
    std::optional<LogFollower> log;
    // Polled, because a network file system sends no notice of changes.
    for (bool is_live = true; is_live;) {
      is_live = follows_ && is_running(common);
      if (Descriptor file = log ? Descriptor() : try_open(path_, O_RDONLY))
        log.emplace(std::move(file), limit_);
      if (!log && !is_live && is_unstarted_) {
        say(fmt::format("Attempt {} of trial {} has not started on a node, so it has no log.", *attempt_,
                        trial_));
        break;
      }
      if (!log && !is_live) throw_system_error("cannot read " + path_.string());
      if (log) print_new_part(*log);
      if (is_live) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return kDone;
  }

 private:
  void locate(const SweepReader& reader) {
    const auto attempts = std::ssize(reader.attempts(trial_));
    attempt_ = attempt_.value_or(attempts);
    if (*attempt_ < 1 || *attempt_ > attempts) {
      throw UsageError(
          fmt::format("trial {} has had {}, counted from 1", trial_, count_with_noun(attempts, "attempt")));
    }
    is_unstarted_ =
        field(reader.attempts(trial_).at(static_cast<std::size_t>(*attempt_ - 1)), "host").is_null();
    path_ = log_path(trial_folder(reader.sweep().folder, trial_), static_cast<int>(*attempt_));
    limit_ = reader.run_of(trial_, *attempt_).log_limit;
  }

  bool is_running(const CommonOptions& common) const {
    bool running = false;
    read_sweep(common, [&](const SweepReader& reader) {
      const auto state = state_named(
          field(reader.attempts(trial_).at(static_cast<std::size_t>(*attempt_ - 1)), "state").argument());
      running = state == State::kRunning || state == State::kQueued;
    });
    return running;
  }

  void print_new_part(LogFollower& log) {
    for (std::string part; !(part = log.read()).empty();) {
      if (!try_write(STDOUT_FILENO, ::isatty(STDOUT_FILENO) != 0 ? filter_.feed(part) : part))
        throw_system_error("cannot write the output");
    }
  }

  std::int64_t trial_ = 0;
  bool follows_ = false;
  bool is_unstarted_ = false;
  std::optional<std::int64_t> attempt_;
  fs::path path_;
  std::int64_t limit_ = 0;
  TerminalFilter filter_;
};

}  // namespace

std::unique_ptr<Command> make_logs_command() {
  return std::make_unique<LogsCommand>();
}

}  // namespace sweep
