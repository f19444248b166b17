#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/query_timeout.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/search_advice.h"

namespace sweep {
namespace {

class TopCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        "top",
        "Rank the completed trials, best first",
        {
            {"-n", "N", "How many (10, or the whole front)", &count_},
            {"--by", "METRIC", "Rank by another metric, or by seconds", &by_},
            {"--pareto", "A,B", "Only trials that no other beats on all of these", &pareto_},
            {"--goal", "GOAL",
             "minimize or maximize, one for each metric (else the sweep's, or as the name suggests)", &goal_},
            {"--where", "SQL", "Only trials that meet a condition on the columns of `results`",
             &request_.where},
            timeout_.option(),
            {"--columns", "X,Y", "Only these columns of the table, or other metrics, in this order",
             &columns_},
            {"--all", "", "Include the trials outside the present space", &request_.with_outdated},
            {"--pruned", "", "Include the pruned trials, by their last values", &request_.with_pruned},
            {"--infeasible", "", "Include the trials that break a constraint, after the others",
             &request_.with_infeasible},
        },
        "  sweep top -n 3\n"
        "  sweep top --pareto val_accuracy,seconds\n"
        "  sweep top --by val_loss --where \"units <= 128 AND optimizer = 'adam'\"",
        true};
  }

  int run(const CommonOptions& common) override {
    read_criteria();
    if (columns_ && !is_for_people(common.format_or()))
      throw UsageError("JSON and CSV have every column; leave out --columns");
    std::vector<std::string> columns;
    if (columns_)
      std::ranges::transform(split(*columns_, ','), std::back_inserter(columns),
                             [](std::string_view name) { return std::string(trim(name)); });
    if (const auto limit = timeout_.limit(); request_.where) request_.time_limit = limit;
    read_sweep(common, [&](const SweepReader& reader) {
      const bool is_own_front = request_.by.empty() && !reader.sweep().other_objectives.empty();
      if (is_own_front && goal_)
        throw UsageError("this sweep has several objectives; add --by or --pareto to say what --goal is for");
      const bool is_front = pareto_ || is_own_front;
      request_.count = count_.value_or(is_front ? INT64_MAX : request_.count);
      const Ranking ranking = is_front ? rank_front(reader, request_) : rank_trials(reader, request_);
      if (const std::string text = request_.with_infeasible ? "" : describe_infeasible(reader); !text.empty())
        say(text + "; --infeasible ranks those too.");
      if (ranking.rows.empty() && common.format_or() == Format::kTable) {
        for (const std::string& warning : ranking_warnings(reader)) warn(warning);
        return say(
            fmt::format("No {} trial {}; `{}` has the counts{}.",
                        reader.count_infeasible() > 0 && !request_.with_infeasible ? "feasible" : "completed",
                        request_.where ? "meets that condition" : "to rank", common.suggest("status"),
                        !ranking.has_pruned && reader.count_trials(false).counts.at(State::kPruned) > 0
                            ? ", and --pruned ranks pruned trials too"
                            : ""));
      }
      if (ranking.has_pruned && !reader.sweep().constraints.empty()) warn(kUncheckedPruned);
      if (!request_.by.empty() && !goal_) say_directions(ranking);
      if (is_own_front)
        say(fmt::format("The Pareto front, for the {}; --by ranks all trials by one.",
                        describe_directions(ranking.criteria)));
      write_leaderboard(reader, ranking, common.format_or(), stdout, columns);
      if (const std::string text = split_repeats_warning(reader, request_, ranking); !text.empty())
        warn(text);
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
    for (const std::string_view goal : split(*goal_, ',')) request_.goals.push_back(parse_goal(goal));
    if (request_.goals.size() != std::max<std::size_t>(request_.by.size(), 1))
      throw UsageError("give --goal one word for each metric, as in --pareto A,B --goal maximize,minimize");
  }

  void say_directions(const Ranking& ranking) const {
    std::string text = describe_directions(ranking.criteria);
    text.front() = text.front() == 'h' ? 'H' : 'L';
    say(text + (pareto_ ? "" : " first") + "; --goal changes that.");
  }

  RankingRequest request_;
  QueryTimeout timeout_;
  std::optional<std::int64_t> count_;
  std::optional<std::string> by_;
  std::optional<std::string> pareto_;
  std::optional<std::string> goal_;
  std::optional<std::string> columns_;
};

}  // namespace

std::unique_ptr<Command> make_top_command() {
  return std::make_unique<TopCommand>();
}

}  // namespace sweep
