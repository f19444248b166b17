#include "orchestrator/app/redo.h"

#include <fmt/format.h>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/read_sweep.h"

namespace sweep {
namespace {

class RedoCommand : public Command {
 public:
  Syntax syntax() override {
    return {"redo",
            "Discard finished trials' results, so that the next run or resume starts them afresh",
            {{"TRIAL", "", "One or more numbers, or ranges such as 20-23", &numbers_}},
            "  sweep redo 3 41 && sweep resume"};
  }

  int run(const CommonOptions& common) override {
    std::set<std::int64_t> trials;
    for (const std::string& text : numbers_) {
      constexpr std::int64_t kMaxRange = 1'000'000;
      const std::size_t dash = text.find('-');
      const std::int64_t first = parse_integer(text.substr(0, dash)).value_or(-1);
      const std::int64_t last = parse_integer(text.substr(dash + 1)).value_or(-1);
      if (first < 0 || last < first || last - first > kMaxRange)
        throw UsageError(
            fmt::format("a trial is a number, or a range such as 20-23, not {}", in_quotes(text)));
      for (std::int64_t offset = 0; offset <= last - first; ++offset) trials.insert(first + offset);
    }
    if (trials.empty()) throw UsageError("name the trials, as in: sweep redo 3 41");
    StoredSweep sweep;
    read_sweep(common, [&](const SweepReader& reader) { sweep = reader.sweep(); });
    Database database = open_database(common.database(), Database::Access::kWrite);
    for (const auto& [row, files] : redo_trials(database, sweep.name, trials)) {
      const Value& objective = field(row, "objective");
      say(fmt::format(
          "Trial {} {}{}; now it is pending.{}", field(row, "trial").argument(),
          field(row, "state").argument() == name_of(State::kPruned) ? "was pruned"
                                                                    : "had " + field(row, "state").argument(),
          objective.is_null() ? ""
                              : fmt::format(", with {} {}", sweep.objective->name, display_text(objective)),
          files ? fmt::format(" Its files are in {}", files->string()) : ""));
    }
    say(fmt::format("`{}` runs {}.", common.suggest("resume"), trials.size() == 1 ? "it" : "them"));
    return kDone;
  }

 private:
  std::vector<std::string> numbers_;
};

}  // namespace

std::unique_ptr<Command> make_redo_command() {
  return std::make_unique<RedoCommand>();
}

}  // namespace sweep
