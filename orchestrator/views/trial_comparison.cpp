#include "orchestrator/views/trial_comparison.h"

#include <algorithm>
#include <set>

#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

void add_flattened(const Fields& fields, const std::string& prefix, Fields& flat) {
  for (const auto& [name, value] : fields) {
    if (value.kind() == Value::Kind::kMap && !value.fields().empty()) {
      add_flattened(value.fields(), prefix + name + ".", flat);
    } else {
      flat.push_back({prefix + name, value});
    }
  }
}

}  // namespace

ComparedTrial load_compared_trial(const SweepReader& reader, std::int64_t number, const std::string& label) {
  constexpr std::size_t kHashDigits = 12;
  const Fields stored = reader.trial(number);
  const Timeline timeline = load_timed_timeline(reader, number);
  ComparedTrial trial{label};
  if (reader.sweep().objective) trial.objective = reader.sweep().objective->name;
  Fields& own = trial.values["trial"];
  for (const char* name : {"state", "error", "note", "objective", "epochs", "seconds"})
    own.push_back({name, field(stored, name)});
  own.push_back({timeline.is_by_step ? "step_seconds" : "epoch_seconds",
                 std::isnan(timeline.median_seconds()) ? Value() : timeline.median_seconds()});
  own.push_back({"disturbed", worst_cause(findings_by_trial(reader, {number})[number])});
  add_flattened(field(stored, "params").fields(), "", trial.values["parameter"]);
  if (reader.sweep().run.source.is_watched)
    trial.values["parameter"].push_back({"command", reader.sweep().description});
  Fields& code = trial.values["code"];
  const std::vector<Fields> attempts = reader.attempts(number);
  for (const auto& [file, hash] : field(attempts.back(), "code_hashes").fields())
    code.push_back({file, hash.argument().substr(0, kHashDigits)});
  if (const Value& commit = field(attempts.back(), "git_commit"); !commit.is_null())
    code.push_back({"git commit", commit.argument().substr(0, kHashDigits)});
  trial.values["metric"] = reader.last_metrics(number);
  return trial;
}

std::vector<Fields> compare_trials(const std::vector<ComparedTrial>& trials, Format format) {
  std::vector<Fields> rows;
  // Otherwise the row `objective` would invite a comparison of unlike figures.
  if (std::ranges::count(trials, trials.front().objective, &ComparedTrial::objective) < std::ssize(trials)) {
    Fields& row = rows.emplace_back(Fields{{"kind", "sweep"}, {"name", "metric"}});
    for (const ComparedTrial& trial : trials) row.push_back({trial.label, trial.objective});
  }
  for (const std::string kind : {"parameter", "code", "trial", "metric"}) {
    std::vector<std::string> names;
    for (const ComparedTrial& trial : trials) {
      for (const Field& each : trial.values.at(kind)) {
        if (std::ranges::count(names, each.name) == 0) names.push_back(each.name);
      }
    }
    for (const std::string& name : names) {
      Fields row = {{"kind", kind}, {"name", name}};
      std::set<std::string> distinct;
      for (const ComparedTrial& trial : trials) {
        const Value* value = find_field(trial.values.at(kind), name);
        const bool is_none =
            value != nullptr && value->is_null() && kind == "parameter" && is_for_people(format);
        row.push_back({trial.label, is_none ? Value(value->argument()) : field(trial.values.at(kind), name)});
        distinct.insert(value == nullptr && kind == "parameter" ? "" : row.back().value.identity());
      }
      if (format == Format::kLatex && kind == "trial" && name == "note") continue;
      const bool is_result = kind == "trial" || kind == "metric";
      if (distinct.size() > 1 || (is_result && !row.back().value.is_null())) rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace sweep
