#include "orchestrator/views/leaderboard.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/statistics.h"
#include "orchestrator/store/best_epoch.h"
#include "orchestrator/store/results_table.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

Value mean_of(const std::vector<Fields>& rows, const std::string& name) {
  std::vector<double> values;
  for (const Fields& row : rows) {
    if (const Value& value = field(row, name); value.is_number()) values.push_back(value.real());
  }
  return values.empty() ? Value() : mean_and_deviation(values).first;
}

bool is_pruned(const Fields& trial) {
  return field(trial, "state").argument() == name_of(State::kPruned);
}

// One row of the leaderboard. With repeats, it has the first trial's columns, but the means of all the
// repeats for the objective, the time and the metrics.
Fields load_row(const SweepReader& reader, const Ranking& ranking, const RankingRow& ranked,
                const std::vector<Finding>& findings) {
  Fields row = reader.trial(ranked.trials.front());
  Fields metrics = reader.last_metrics(ranked.trials.front());
  const BestEpoch at = best_epoch(reader, ranked.trials.front());
  Fields best = metrics_at(reader, ranked.trials.front(), at);
  if (ranked.trials.size() > 1) {
    std::vector<Fields> all_best;
    std::vector<Fields> trials;
    std::vector<Fields> all_metrics;
    for (const std::int64_t number : ranked.trials) {
      trials.push_back(reader.trial(number));
      all_metrics.push_back(reader.last_metrics(number));
      all_best.push_back(metrics_at(reader, number, best_epoch(reader, number)));
    }
    for (auto& [name, value] : best) value = mean_of(all_best, name);
    for (auto& [name, value] : metrics) value = mean_of(all_metrics, name);
    std::vector<std::string> notes;
    for (const Fields& trial : trials) {
      if (const Value& note = field(trial, "note"); !note.is_null()) notes.push_back(note.argument());
    }
    for (auto& [name, value] : row) {
      if (name == "note" && !notes.empty()) value = join(notes, "; ");
      if (name == "objective" || name == "seconds") value = mean_of(trials, name);
      if (name == "state" && std::ranges::any_of(trials, is_pruned)) value = name_of(State::kPruned);
    }
  }
  std::ranges::find(row, "feasible", &Field::name)->value =
      is_pruned(row) && ranked.is_feasible ? field(row, "feasible") : ranked.is_feasible;
  Fields figures;
  Fields spreads;
  for (std::size_t i = 0; i < ranking.criteria.size(); ++i) {
    figures.push_back({ranking.criteria[i].name, ranked.figures[i]});
    if (i < ranked.spreads.size() && ranked.figures[i].is_number())
      spreads.push_back({ranking.criteria[i].name, ranked.spreads[i]});
  }
  // A pruned trial has no objective of its own.
  if (const auto& objective = reader.sweep().objective; objective && is_pruned(row)) {
    std::ranges::find(row, "objective", &Field::name)->value =
        field(find_field(figures, objective->name) != nullptr ? figures : metrics, objective->name);
  }
  row.insert(row.end(), {{"metrics", metrics},
                         {"best_epoch", at.epoch},
                         {"best_step", at.step},
                         {"best", best},
                         {"figures", figures},
                         {"spreads", spreads},
                         {"disturbed", worst_cause(findings)},
                         {"repeats", std::ssize(ranked.trials)},
                         {"spread", std::isnan(ranked.spread()) ? Value() : ranked.spread()},
                         {"trials", std::vector<Value>(ranked.trials.begin(), ranked.trials.end())}});
  return row;
}

std::vector<Fields> load_rows(const SweepReader& reader, const Ranking& ranking) {
  std::vector<std::int64_t> numbers;
  for (const RankingRow& ranked : ranking.rows)
    numbers.insert(numbers.end(), ranked.trials.begin(), ranked.trials.end());
  auto by_trial = findings_by_trial(reader, numbers);
  std::vector<Fields> rows;
  for (const RankingRow& ranked : ranking.rows) {
    std::vector<Finding> findings;
    for (const std::int64_t number : ranked.trials)
      std::ranges::move(by_trial[number], std::back_inserter(findings));
    rows.push_back(load_row(reader, ranking, ranked, findings));
  }
  return rows;
}

struct LeaderboardColumn {
  std::string title;
  std::string field;
  std::string member;  // within `params`, `metrics` or `best`
};

// Whether a condition has this bare name, as a whole word.
bool is_named_in(const std::vector<std::string>& conditions, const std::string& name) {
  const std::string text = " " + join(conditions, " ") + " ";
  const auto is_of_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/';
  };
  for (std::size_t at = text.find(name, 1); at != std::string::npos; at = text.find(name, at + 1)) {
    if (!is_of_name(text[at - 1]) && !is_of_name(text[at + name.size()])) return true;
  }
  return false;
}

std::vector<LeaderboardColumn> table_columns(const SweepReader& reader, const Ranking& ranking,
                                             const std::vector<Fields>& rows, Format format) {
  if (rows.empty()) return {{"trial", "trial"}};
  const auto& objective = reader.sweep().objective;
  const bool has_outdated =
      std::ranges::any_of(rows, [](const Fields& row) { return field(row, "current").real() == 0; });
  std::vector<LeaderboardColumn> columns = {{"trial", "trial"}};
  for (const Criterion& criterion : ranking.criteria) {
    columns.push_back({criterion.name, "figures", criterion.name});
    if (columns.size() > 2 || reader.sweep().repeats == 1) continue;
    if (format == Format::kTable) columns.push_back({"spread", "spread"});
    columns.push_back({"repeats", "repeats"});
  }
  if (objective && std::ranges::count(columns, objective->name, &LeaderboardColumn::title) == 0)
    columns.push_back({objective->name, "objective"});
  for (const std::string& metric : reader.metric_names()) {
    if (is_named_in(reader.sweep().constraints, metric) &&
        std::ranges::count(columns, metric, &LeaderboardColumn::title) == 0)
      columns.push_back({scores_by_best_epoch(reader) ? "last " + metric : metric, "metrics", metric});
  }
  if (ranking.has_pruned) columns.push_back({"state", "state"});
  if (!std::ranges::all_of(ranking.rows, &RankingRow::is_feasible))
    columns.push_back({"feasible", "feasible"});
  for (const auto& [name, varies, choices, is_computed] : reader.parameters()) {
    const auto value_in = [&name = name](const Fields& row) {
      const Value* value = find_path(field(row, "params").fields(), name);
      return value == nullptr ? "" : value->identity();
    };
    const bool differs =
        std::ranges::any_of(rows, [&](const Fields& row) { return value_in(row) != value_in(rows.front()); });
    const bool is_criterion = std::ranges::count(ranking.criteria, name, &Criterion::name) > 0 &&
                              !is_fixed_column(name) &&
                              find_field(field(rows.front(), "metrics").fields(), name) == nullptr;
    if ((varies || differs) && !is_criterion) {
      // A fixed column keeps the bare name, as it does in --where, so a parameter of that name gets a prefix.
      const bool is_taken =
          is_fixed_column(name) || std::ranges::count(columns, name, &LeaderboardColumn::title) > 0;
      columns.push_back({is_taken ? "params." + name : name, "params", name});
    }
  }
  const bool is_by_step =
      std::ranges::any_of(rows, [](const Fields& row) { return !field(row, "best_step").is_null(); });
  if (const char* best = is_by_step ? "best_step" : "best_epoch";
      scores_by_best_epoch(reader) && std::ranges::count(columns, best, &LeaderboardColumn::title) == 0)
    columns.push_back({best, best});
  for (const char* name : {"epochs", "seconds", "current"}) {
    const bool is_shown = std::ranges::find(columns, name, &LeaderboardColumn::title) != columns.end();
    if (!is_shown && (has_outdated || std::string_view(name) != "current")) columns.push_back({name, name});
  }
  if (std::ranges::any_of(rows, [](const Fields& row) { return !field(row, "disturbed").is_null(); }))
    columns.push_back({"disturbed", "disturbed"});
  if (std::ranges::any_of(rows, [](const Fields& row) { return !field(row, "note").is_null(); }))
    columns.push_back(
        {std::ranges::count(columns, "note", &LeaderboardColumn::title) > 0 ? "note:2" : "note", "note"});
  return columns;
}

std::vector<LeaderboardColumn> data_columns(const SweepReader& reader, Format format) {
  std::vector<LeaderboardColumn> columns;
  const auto add = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) columns.push_back({name, name});
  };
  add({"trial", "objective", "epochs", "seconds", "current"});
  if (format == Format::kJson) {
    add({"params", "metrics", "trials"});
  } else {
    for (const StoredParameter& parameter : reader.parameters())
      columns.push_back({"params." + parameter.name, "params", parameter.name});
    for (const std::string& metric : reader.metric_names())
      columns.push_back({"metrics." + metric, "metrics", metric});
  }
  add({"disturbed", "state", "repeats", "spread"});
  if (format == Format::kJson) {
    add({"best_epoch", "best", "best_step", "feasible", "figures", "note"});
  } else if (scores_by_best_epoch(reader)) {
    add({"best_epoch"});
    for (const std::string& metric : reader.metric_names())
      columns.push_back({"best." + metric, "best", metric});
  }
  if (format == Format::kJson) return columns;
  if (!reader.sweep().constraints.empty()) add({"feasible"});
  if (std::ranges::count(reader.sweep().other_objectives, kPeakMemory, &Criterion::name) > 0)
    columns.push_back({std::string(kPeakMemory), "figures", std::string(kPeakMemory)});
  return columns;
}

std::vector<LeaderboardColumn> choose_columns(const SweepReader& reader, std::vector<LeaderboardColumn> known,
                                              const std::vector<std::string>& titles) {
  for (const StoredParameter& parameter : reader.parameters())
    known.push_back({parameter.name, "params", parameter.name});
  for (const std::string& metric : reader.metric_names())
    known.push_back({metric, scores_by_best_epoch(reader) ? "best" : "metrics", metric});
  for (const char* name : {"state", "disturbed", "note"}) known.push_back({name, name});
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), &LeaderboardColumn::title);
  std::vector<LeaderboardColumn> chosen;
  for (const std::string& title : titles) {
    const auto found = std::ranges::find(known, title, &LeaderboardColumn::title);
    if (found == known.end())
      throw UsageError(
          fmt::format("the table has no column {}{}", in_quotes(title), list_near_names(title, names)));
    chosen.push_back(*found);
  }
  return chosen;
}

Value cell_value(const Fields& row, const LeaderboardColumn& column, Format format) {
  const Value* value = column.member.empty() ? find_field(row, column.field)
                                             : find_path(field(row, column.field).fields(), column.member);
  if (value == nullptr) return {};
  if (!is_for_people(format)) return *value;
  const Value& spread = field(field(row, "spreads").fields(), column.member);
  if (format != Format::kTable && column.field == "figures" && !spread.is_null() &&
      column.title != kPeakMemory)
    return display_with_spread(value->real(), spread.real());
  if (column.title == "seconds") return display_seconds(*value);
  if (column.title == kPeakMemory) return display_figure(column.title, *value);
  if (column.field != "params") return *value;
  // A terminal shows parameters in full, so that they can be typed back. A sampled one is long for a paper.
  constexpr std::size_t kLongNumber = 7;
  const bool is_rounded = format == Format::kLatex && value->kind() == Value::Kind::kReal &&
                          value->argument().size() > kLongNumber;
  return is_rounded ? fmt::format("{:.3g}", value->real()) : value->argument();
}

}  // namespace

std::string better_pruned_trial_hint(const SweepReader& reader) {
  if (!reader.sweep().objective || !reader.has_reason(Reason::kPatience)) return "";
  const Ranking pruned =
      rank_trials(reader, {.count = 1, .where = "reason = 'patience'", .with_pruned = true});
  const Criterion& by = pruned.criteria.front();
  const auto best = reader.best();
  if (pruned.rows.empty() ||
      !is_better(by.goal, pruned.rows[0].figures[0].real(), best ? best->objective : NAN))
    return "";
  return fmt::format(
      "Trial {} has the best {} ({}), and was pruned once it stopped improving; "
      "`sweep top --pruned` ranks it too.",
      pruned.rows[0].trials[0], printable(by.name), display_text(pruned.rows[0].figures[0]));
}

std::string describe_directions(const std::vector<Criterion>& criteria) {
  std::vector<std::string> directions;
  for (const auto& [name, goal] : criteria)
    directions.push_back((goal == Goal::kMaximize ? "highest " : "lowest ") + printable(name));
  return join(directions, " against ");
}

std::string display_figure(const std::string& name, const Value& value) {
  return name == kPeakMemory && value.is_number() ? format_size(std::llround(value.real()))
                                                  : display_text(value);
}

void write_leaderboard(const SweepReader& reader, const Ranking& ranking, Format format, std::FILE* out,
                       const std::vector<std::string>& chosen_columns) {
  const std::vector<Fields> rows = load_rows(reader, ranking);
  std::vector<LeaderboardColumn> columns =
      is_for_people(format) ? table_columns(reader, ranking, rows, format) : data_columns(reader, format);
  if (!chosen_columns.empty() && !rows.empty()) {
    columns = choose_columns(reader, std::move(columns), chosen_columns);
  } else if (format == Format::kLatex) {
    // A paper has little room, and notes are private.
    std::erase_if(columns, [](const LeaderboardColumn& column) {
      return column.field == "epochs" || column.field == "seconds" || column.field == "disturbed" ||
             column.field == "note";
    });
  }
  std::vector<std::string> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), &LeaderboardColumn::title);
  ColumnPriorities priorities = {{"epochs", "seconds", "best_epoch", "best_step"},
                                 {"state", "feasible", "current", "disturbed"}};
  for (const Criterion& criterion : ranking.criteria) {
    std::erase(priorities.expendable, criterion.name);
    priorities.essential.push_back(printable(criterion.name));
  }
  const auto writer = make_table_writer(format, out, std::move(priorities));
  writer->begin(titles);
  for (const Fields& row : rows) {
    std::vector<Value> cells(columns.size());
    std::ranges::transform(columns, cells.begin(),
                           [&](const LeaderboardColumn& column) { return cell_value(row, column, format); });
    writer->add(cells);
  }
  writer->end();
}

}  // namespace sweep
