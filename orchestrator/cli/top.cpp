#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/cli/reading.h"
#include "orchestrator/report/leaders.h"

namespace sweep {
namespace {

class TopCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        "top",
        "Rank the completed trials, best first",
        {
            {"-n", "N", "How many (10)", &request_.count},
            {"--by", "METRIC", "Rank by another metric, or by seconds", &request_.by},
            {"--goal", "GOAL", "minimize or maximize (else the sweep's, or as the name suggests)", &goal_},
            {"--where", "SQL", "Only trials that meet a condition on the columns of `results`",
             &request_.where},
            {"--all", "", "Include the trials outside the present grid", &request_.with_outdated},
        },
        "  sweep top -n 3\n"
        "  sweep top --by val_loss --where \"units <= 128 AND optimizer = 'adam'\"",
        true};
  }

  int run(const CommonOptions& common) override {
    for (const Goal goal : {Goal::kMinimize, Goal::kMaximize}) {
      if (goal_ == name_of(goal)) request_.goal = goal;
    }
    if (goal_ && !request_.goal)
      throw UsageError(fmt::format("--goal is minimize or maximize, not {}", in_quotes(*goal_)));
    read_sweep(common, [&](const SweepReader& reader) {
      const Ranking ranking = rank_trials(reader, request_);
      const bool is_for_people = common.format_or() == Format::kTable;
      if (ranking.trials.empty() && is_for_people) {
        return say(fmt::format("No completed trial {}; `{}` has the counts.",
                               request_.where ? "meets that condition" : "to rank",
                               common.suggest("status")));
      }
      if (request_.by && !goal_) {
        say(fmt::format("{} {} first; --goal changes that.",
                        ranking.goal == Goal::kMaximize ? "Highest" : "Lowest", ranking.by));
      }
      write_leaders(reader, ranking, common.format_or(), stdout);
    });
    return kDone;
  }

 private:
  RankingRequest request_;
  std::optional<std::string> goal_;
};

}  // namespace

std::unique_ptr<Command> make_top_command() {
  return std::make_unique<TopCommand>();
}

}  // namespace sweep
