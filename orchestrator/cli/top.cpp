#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/query_timeout.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/ranking_warnings.h"

namespace sweep {
namespace {

class TopCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        "top",
        "Rank the completed trials, best first",
        {
            {"-n", "N", "How many (10)", &count_},
            {"--by", "METRIC", "Rank by another metric, or by seconds", &by_},
            {"--pareto", "A,B", "Only trials that no other beats on all of these", &pareto_},
            {"--goal", "GOAL",
             "minimize or maximize, one for each metric (else the sweep's, or as the name suggests)", &goal_},
            {"--where", "SQL", "Only trials that meet a condition on the columns of `results`",
             &request_.where},
            timeout_.option(),
            {"--all", "", "Include the trials outside the present space", &request_.with_outdated},
            {"--pruned", "", "Include the pruned trials, by their last values", &request_.with_pruned},
        },
        "  sweep top -n 3\n"
        "  sweep top --pareto val_accuracy,seconds\n"
        "  sweep top --by val_loss --where \"units <= 128 AND optimizer = 'adam'\"",
        true};
  }

  int run(const CommonOptions& common) override {
    read_criteria();
    if (const auto limit = timeout_.limit(); request_.where) request_.time_limit = limit;
    request_.count = pareto_ ? INT64_MAX : count_.value_or(request_.count);
    read_sweep(common, [&](const SweepReader& reader) {
      Ranking ranking = rank_trials(reader, request_);
      if (pareto_) keep_pareto_front(ranking);
      if (count_ && *count_ < std::ssize(ranking.rows))
        ranking.rows.resize(static_cast<std::size_t>(*count_));
      if (ranking.rows.empty() && common.format_or() == Format::kTable) {
        return say(fmt::format("No completed trial {}; `{}` has the counts{}.",
                               request_.where ? "meets that condition" : "to rank", common.suggest("status"),
                               !ranking.has_pruned && reader.count_trials(false).counts.at(State::kPruned) > 0
                                   ? ", and --pruned ranks pruned trials too"
                                   : ""));
      }
      if (!request_.by.empty() && !goal_) say_directions(ranking);
      write_leaderboard(reader, ranking, common.format_or(), stdout);
      const bool is_plain = request_.by.empty() && !goal_ && !request_.where && !ranking.has_pruned;
      if (const std::string hint = is_plain ? better_pruned_trial_hint(reader) : ""; !hint.empty()) say(hint);
      for (const std::string& warning : ranking_warnings(reader)) warn(warning);
    });
    return kDone;
  }

 private:
  void read_criteria() {
    if (by_ && pareto_) throw UsageError("--pareto sorts by its first metric; leave out --by");
    if (by_) request_.by = {*by_};
    if (pareto_) {
      for (const std::string_view name : split(*pareto_, ',')) request_.by.emplace_back(trim(name));
      if (request_.by.size() < 2)
        throw UsageError("--pareto takes two or more metrics, as in --pareto val_accuracy,seconds");
    }
    if (!goal_) return;
    for (const std::string_view goal : split(*goal_, ',')) {
      if (goal != name_of(Goal::kMinimize) && goal != name_of(Goal::kMaximize))
        throw UsageError(fmt::format("--goal is minimize or maximize, not {}", in_quotes(goal)));
      request_.goals.push_back(goal == name_of(Goal::kMinimize) ? Goal::kMinimize : Goal::kMaximize);
    }
    if (request_.goals.size() != std::max<std::size_t>(request_.by.size(), 1))
      throw UsageError("give --goal one word for each metric, as in --pareto A,B --goal maximize,minimize");
  }

  void say_directions(const Ranking& ranking) const {
    std::vector<std::string> directions;
    for (const auto& [name, goal] : ranking.criteria)
      directions.push_back((goal == Goal::kMaximize ? "highest " : "lowest ") + name);
    std::string text = join(directions, " against ");
    text.front() = text.front() == 'h' ? 'H' : 'L';
    say(text + (pareto_ ? "" : " first") + "; --goal changes that.");
  }

  RankingRequest request_;
  QueryTimeout timeout_;
  std::optional<std::int64_t> count_;
  std::optional<std::string> by_;
  std::optional<std::string> pareto_;
  std::optional<std::string> goal_;
};

}  // namespace

std::unique_ptr<Command> make_top_command() {
  return std::make_unique<TopCommand>();
}

}  // namespace sweep
