#include "orchestrator/views/plots/plot_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/query.h"
#include "orchestrator/views/figure/scale.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/sweep_importance.h"

namespace sweep {
namespace {

class TrialNumbers : public RowSink {
 public:
  void begin(const std::vector<std::string>&) override {}
  void add(const std::vector<Value>& row) override { numbers.insert(row.front().integer().value_or(-1)); }
  void end() override {}

  std::set<std::int64_t> numbers;
};

}  // namespace

PlotSource::PlotSource(const SweepReader& reader, const PlotRequest& request)
    : reader_(reader), request_(request), trials_(list_trials(reader, false)) {
  if (!request.where) return;
  TrialNumbers matching;
  run_query(reader, fmt::format("SELECT trial FROM results WHERE ({}\n)", *request.where), matching,
            request.time_limit);
  std::erase_if(trials_, [&](const ListedTrial& each) { return !matching.numbers.contains(each.number); });
}

const ListedTrial& PlotSource::trial(std::int64_t number) const {
  const auto found = std::ranges::lower_bound(trials_, number, {}, &ListedTrial::number);
  if (found == trials_.end() || found->number != number)
    throw UsageError("--where must choose the same trials each time");
  return *found;
}

std::optional<std::string> PlotSource::metric() const {
  return request_.by ? request_.by : main_metric(reader_);
}

Ranking PlotSource::rank(const std::vector<std::string>& by, bool is_front) {
  RankingRequest wanted{.count = INT64_MAX,
                        .by = by,
                        .where = request_.where,
                        .time_limit = request_.time_limit,
                        .with_pruned = request_.with_pruned,
                        .with_infeasible = request_.with_infeasible};
  if (by.empty() && metric()) wanted.by = {*metric()};
  if (request_.goal) wanted.goals = {*request_.goal};
  Ranking ranked = is_front ? rank_front(reader_, wanted) : rank_trials(reader_, wanted);
  std::erase_if(ranked.rows,
                [](const RankingRow& row) { return !std::ranges::all_of(row.figures, &Value::is_number); });
  if (ranked.rows.empty())
    throw UsageError(request_.where ? std::string("no completed trial meets that condition") +
                                          (request_.with_pruned ? "" : "; --pruned draws pruned ones too")
                                    : "no trial has completed with a value to draw");
  if (const std::string text = split_repeats_warning(reader_, wanted, ranked); !text.empty())
    remark("Warning: " + text + ".");
  return ranked;
}

const Ranking& PlotSource::ranking() {
  if (!ranking_) {
    ranking_ = rank({});
    remark(fmt::format("{}. The {} {} is best.", describe_ranked(*this, *ranking_),
                       ranking_->criteria[0].goal == Goal::kMaximize ? "highest" : "lowest",
                       ranking_->criteria[0].name));
  }
  return *ranking_;
}

ChartAxis PlotSource::metric_axis(const std::vector<double>& values) {
  ChartAxis axis{.title = criterion().name, .is_logarithmic = request_.is_logarithmic};
  std::vector<double> losses;
  for (const double value : values) losses.push_back(as_loss(criterion().goal, value));
  const double limit = outlier_limit(losses);
  std::vector<double> usual;
  std::ranges::copy_if(values, std::back_inserter(usual),
                       [&](double value) { return as_loss(criterion().goal, value) <= limit; });
  if (usual.size() < values.size() && !usual.empty() && !axis.is_logarithmic) {
    axis.range = {std::ranges::min(usual), std::ranges::max(usual)};
    remark(fmt::format("Off the scale: {}; --log may show all.",
                       count_with_noun(std::ssize(values) - std::ssize(usual), "result")));
  }
  axis.is_logarithmic |= criterion().goal == Goal::kMinimize && suits_log_scale(usual);
  if (axis.is_logarithmic && std::ranges::any_of(values, [](double value) { return value <= 0; }))
    remark(kLogScaleRemark);
  return axis;
}

void PlotSource::remark(const std::string& sentence) {
  if (std::ranges::count(remarks_, sentence) == 0) remarks_.push_back(sentence);
}

std::string describe_ranked(const PlotSource& source, const Ranking& ranking) {
  const bool has_repeats = source.reader().sweep().repeats > 1;
  std::int64_t drawn = 0;
  for (const RankingRow& row : ranking.rows) drawn += std::ssize(row.trials);
  std::map<State, std::int64_t> left_out;
  for (const ListedTrial& trial : source.trials()) ++left_out[trial.state];
  bool has_pruned = false;
  for (const RankingRow& row : ranking.rows) {
    for (const std::int64_t number : row.trials) {
      --left_out[source.trial(number).state];
      has_pruned |= source.trial(number).state == State::kPruned;
    }
  }
  std::vector<std::string> others;
  for (const auto& [state, count] : left_out) {
    if (count > 0)
      others.push_back(
          fmt::format("{} {}", format_count(count),
                      state == State::kCompleted ? "infeasible or without the value" : name_of(state)));
  }
  return fmt::format(
      "The results of {}{}{}{}", count_with_noun(drawn, has_pruned ? "trial" : "completed trial"),
      has_repeats ? fmt::format(", as the means of {}", count_with_noun(std::ssize(ranking.rows), "point"))
                  : "",
      has_pruned ? "; a pruned one counts by its last value" : "",
      others.empty() ? "" : ". Left out: " + join(others, ", "));
}

double outlier_limit(std::vector<double> losses) {
  std::erase_if(losses, [](double loss) { return !std::isfinite(loss); });
  if (losses.empty()) return HUGE_VAL;
  std::ranges::sort(losses);
  const double upper_quartile = losses[(losses.size() - 1) * 3 / 4];
  const double range = upper_quartile - losses.front();
  return range > 0 ? upper_quartile + 20 * std::max(range, std::abs(upper_quartile) / 10) : HUGE_VAL;
}

}  // namespace sweep
