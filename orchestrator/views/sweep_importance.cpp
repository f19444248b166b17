#include "orchestrator/views/sweep_importance.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/model/statistics.h"
#include "orchestrator/store/ranking.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

double share_of(const Importance& importance, std::size_t parameter) {
  return importance.shares.empty() ? NAN : importance.shares[parameter];
}

void sort_by_importance(SweepImportance& importance) {
  const Importance& leading =
      importance.for_metric.shares.empty() ? importance.for_time : importance.for_metric;
  if (leading.shares.empty()) return;
  std::vector<std::size_t> order(leading.shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return -leading.shares[i]; });
  const auto reorder = [&](auto& items) {
    const auto before = items;
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = before[order[i]];
  };
  reorder(importance.parameters);
  reorder(importance.for_metric.shares);
  reorder(importance.for_time.shares);
}

// Parameters tend to multiply the time, so their effects add up in its logarithm. Repeats count as their
// mean.
std::vector<ScoredPoint> log_times(const SweepReader& reader, const std::vector<ListedTrial>& trials,
                                   bool is_per_epoch) {
  const auto has_result = [](const ListedTrial& trial) {
    return trial.state == State::kCompleted || trial.state == State::kPruned;
  };
  // Use only the epochs that every trial reached. Otherwise warm-up would make trials pruned early look slow.
  std::int64_t common_epochs = INT64_MAX;
  for (const ListedTrial& trial : trials) {
    if (has_result(trial) && trial.epochs > 0) common_epochs = std::min(common_epochs, trial.epochs);
  }
  std::map<std::string, std::pair<const Point*, std::vector<double>>> by_point;
  for (const ListedTrial& trial : trials) {
    const double time =
        std::log(is_per_epoch ? mean_epoch_seconds(reader, trial.number, common_epochs) : trial.seconds);
    if (!has_result(trial) || !std::isfinite(time)) continue;
    auto& [point, times] = by_point[Value(trial.point).identity()];
    point = &trial.point;
    times.push_back(time);
  }
  std::vector<ScoredPoint> points;
  points.reserve(by_point.size());
  for (const auto& [identity, each] : by_point)
    points.push_back({each.first, mean_and_deviation(each.second).first});
  return points;
}

Importance estimate_for_metric(const SweepReader& reader, const std::vector<ListedTrial>& trials,
                               const std::vector<std::string>& parameters, const std::string& metric) {
  const Ranking ranking =
      rank_trials(reader, {.count = INT64_MAX,
                           .by = {metric},
                           .with_outdated = !std::ranges::all_of(trials, &ListedTrial::is_current),
                           .with_pruned = true,
                           .with_infeasible = true});
  std::vector<ScoredPoint> scores;
  for (const RankingRow& row : ranking.rows) {
    if (row.figures[0].kind() == Value::Kind::kText)
      throw UsageError(fmt::format("{} is not a number; name a metric", in_quotes(metric)));
    const auto trial = std::ranges::lower_bound(trials, row.trials.front(), {}, &ListedTrial::number);
    if (trial != trials.end() && trial->number == row.trials.front())
      scores.push_back({&trial->point, as_loss(ranking.criteria[0].goal, row.figures[0].real())});
  }
  return estimate_importance(parameters, scores);
}

Value round_to_thousandths(double share) {
  return std::isnan(share) ? Value() : std::round(share * 1000) / 1000;
}

std::vector<Fields> share_rows(const SweepImportance& importance) {
  std::vector<Fields> rows;
  for (std::size_t i = 0; const std::string& name : importance.parameters) {
    rows.push_back({{"parameter", name},
                    {"metric_share", round_to_thousandths(share_of(importance.for_metric, i))},
                    {"time_share", round_to_thousandths(share_of(importance.for_time, i))}});
    ++i;
  }
  return rows;
}

std::string share_bar(double share, const Terminal& terminal) {
  constexpr double kLength = 20;
  if (std::isnan(share)) return "-";
  std::string bar = fmt::format("{:3}% ", std::lround(100 * round_to_thousandths(share).real()));
  for (auto left = std::lround(share * kLength); left > 0; --left)
    bar += terminal.shows_unicode() ? "\u25A0" : "#";
  return bar;
}

}  // namespace

std::optional<std::string> main_metric(const SweepReader& reader) {
  if (reader.sweep().objective) return reader.sweep().objective->name;
  const std::vector<std::string> names = reader.metric_names();
  for (const char* usual : {"val_accuracy", "val_acc", "val_loss", "accuracy", "loss"}) {
    if (std::ranges::count(names, usual) > 0) return usual;
  }
  return names.empty() ? std::nullopt : std::optional(names.front());
}

std::vector<std::string> varying_parameters(const SweepReader& reader,
                                            const std::vector<ListedTrial>& trials) {
  std::vector<std::string> names;
  for (const StoredParameter& parameter : reader.parameters()) {
    const auto value_in = [&](const ListedTrial& trial) {
      const Value* value = find_path(trial.point, parameter.name);
      return value == nullptr ? "" : value->identity();
    };
    const std::string first = trials.empty() ? "" : value_in(trials.front());
    if (parameter.varies ||
        std::ranges::any_of(trials, [&](const ListedTrial& each) { return value_in(each) != first; }))
      names.push_back(parameter.name);
  }
  return names;
}

SweepImportance estimate_sweep_importance(const SweepReader& reader, const std::vector<ListedTrial>& trials,
                                          const std::optional<std::string>& metric) {
  SweepImportance importance{
      .parameters = varying_parameters(reader, trials),
      .metric = metric,
      .for_metric = {.why_unavailable = "no trial has reported one"},
      .is_time_per_epoch = std::ranges::count(trials, State::kPruned, &ListedTrial::state) > 0};
  // A computed parameter would only take a share from those that it is made of.
  for (const StoredParameter& parameter : reader.parameters()) {
    if (parameter.is_computed) std::erase(importance.parameters, parameter.name);
  }
  if (metric) importance.for_metric = estimate_for_metric(reader, trials, importance.parameters, *metric);
  importance.for_time =
      estimate_importance(importance.parameters, log_times(reader, trials, importance.is_time_per_epoch));
  sort_by_importance(importance);
  return importance;
}

SweepImportance with_other_metric(const SweepImportance& first, const SweepReader& reader,
                                  const std::vector<ListedTrial>& trials, const std::string& metric) {
  // The forest is random by the parameters' order, so use the file's, as `estimate_sweep_importance` does.
  SweepImportance importance{
      .metric = metric, .for_time = first.for_time, .is_time_per_epoch = first.is_time_per_epoch};
  importance.for_time.shares.clear();
  for (const StoredParameter& parameter : reader.parameters()) {
    const auto found = std::ranges::find(first.parameters, parameter.name);
    if (found == first.parameters.end()) continue;
    importance.parameters.push_back(parameter.name);
    if (!first.for_time.shares.empty())
      importance.for_time.shares.push_back(
          first.for_time.shares[static_cast<std::size_t>(found - first.parameters.begin())]);
  }
  importance.for_metric = estimate_for_metric(reader, trials, importance.parameters, metric);
  sort_by_importance(importance);
  return importance;
}

std::string time_label(const SweepImportance& importance) {
  return importance.is_time_per_epoch ? "time per epoch" : "trial time";
}

std::vector<std::string> reliability_notes(const SweepImportance& importance) {
  const auto note = [](const std::string& subject, const Importance& estimate) {
    if (!estimate.why_unavailable.empty())
      return fmt::format("No estimate for {}: {}.", subject, estimate.why_unavailable);
    return fmt::format("The parameters explain {:.0f}% of the differences in {}{}.", 100 * estimate.explained,
                       subject, estimate.explained < 0.5 ? ", so its shares are rough" : "");
  };
  return {note(importance.metric.value_or("a metric"), importance.for_metric),
          note(time_label(importance), importance.for_time)};
}

Fields fields_of(const SweepImportance& importance) {
  const std::vector<Fields> rows = share_rows(importance);
  return {{"metric", importance.metric},
          {"time", time_label(importance)},
          {"parameters", std::vector<Value>(rows.begin(), rows.end())},
          {"metric_explained", round_to_thousandths(importance.for_metric.explained)},
          {"time_explained", round_to_thousandths(importance.for_time.explained)},
          {"notes", reliability_notes(importance)}};
}

void write_importance(const SweepImportance& importance, Format format, std::FILE* out) {
  if (format == Format::kJson) return fmt::print(out, "{}\n", Value(fields_of(importance)).json());
  if (is_only_rows(format)) return write_rows(share_rows(importance), format, out);
  const Terminal terminal(::fileno(out));
  if (!importance.for_metric.shares.empty() || !importance.for_time.shares.empty()) {
    std::vector<Fields> rows;
    for (std::size_t i = 0; const std::string& name : importance.parameters) {
      rows.push_back(
          {{"parameter", name},
           {importance.metric.value_or("metric"), share_bar(share_of(importance.for_metric, i), terminal)},
           {time_label(importance), share_bar(share_of(importance.for_time, i), terminal)}});
      ++i;
    }
    write_rows(rows, format, out);
    fmt::print(out, "\n");
  }
  for (const std::string& note : reliability_notes(importance))
    fmt::print(out, "{}\n", terminal.wrap(printable(note)));
}

}  // namespace sweep
