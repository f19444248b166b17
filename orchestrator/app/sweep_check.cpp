#include "orchestrator/app/sweep_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/identical_results.h"
#include "orchestrator/app/script_inspection.h"
#include "orchestrator/app/snapshot.h"
#include "orchestrator/app/trial_length.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/notebook.h"
#include "orchestrator/exec/local/hook_notes.h"
#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/search/search.h"
#include "orchestrator/store/results_table.h"

namespace sweep {
namespace {

std::vector<std::string> differing_parameters(const Space& space, const Point& a, const Point& b) {
  std::vector<std::string> names;
  for (const Parameter& parameter : space.parameters()) {
    const auto identity_in = [&](const Point& point) {
      const Value* value = find_path(point, parameter.name);
      return value == nullptr ? "" : value->identity();
    };
    if (identity_in(a) != identity_in(b)) names.push_back(parameter.name);
  }
  return names;
}

// The sweep's first point, and one that differs from it in as many parameters as possible. They share a seed,
// so that only their parameters can make their figures differ.
std::vector<Trial> choose_trials(SweepSpec spec) {
  constexpr int kCandidates = 50;
  spec.repeats = 1;
  spec.run_cap.reset();
  std::vector<Trial> trials = {Search(spec, {}).next().value()};
  spec.method = Method::kRandom;
  spec.start_points.clear();
  Search candidates(spec, {});
  std::size_t most = 0;
  for (int i = 0; i < kCandidates && !candidates.is_over(); ++i) {
    const auto trial = candidates.next();
    const std::size_t count =
        trial ? differing_parameters(spec.space, trials[0].point, trial->point).size() : 0;
    if (count <= most) continue;
    most = count;
    trials.resize(1);
    trials.push_back({.number = 1, .point = trial->point, .seed = trials[0].seed});
  }
  for (Trial& trial : trials) trial.attempts = 1;
  return trials;
}

void add_once(std::vector<std::string>& texts, std::string text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
}

// A script may give a figure such as its latency only at its end, so only a whole run shows that it lacks
// one.
void judge_other_figures(const SweepSpec& spec, const FirstReports& point, SweepCheck& check) {
  for (const std::string& name : spec.other_figures()) {
    if (std::ranges::count(check.metrics, name) > 0 || is_fixed_column(name) || name == "best_epoch")
      continue;
    const std::string hint = printable(did_you_mean(name, check.metrics));
    if (point.has_completed) {
      add_once(check.problems, fmt::format("{} was not reported, but an objective or a constraint names it{}",
                                           in_quotes(name), hint));
    } else {
      add_once(check.warnings,
               fmt::format("cannot tell whether {} is reported: it did not come in the first epochs{}",
                           in_quotes(name), hint));
    }
  }
}

void judge_objective(const LoadedSweep& sweep, const FirstReports& point, SweepCheck& check) {
  if (point.metrics.empty()) {
    return add_once(
        check.problems,
        point.has_completed
            ? R"(no figure was read. Print a line such as @sweep {"val_loss": 0.5} after each epoch, or add 'scrape' or 'metric_files')"
            : "no figure was read before the time ran out. If an epoch takes longer, raise --timeout");
  }
  const std::string read = printable(join(check.metrics, ", "));
  if (!sweep.spec.objective)
    return add_once(check.warnings,
                    "there is no 'metric', so nothing ranks the trials. Name one of: " + read);
  judge_other_figures(sweep.spec, point, check);
  const std::string& written = sweep.spec.objective->name;
  if (is_measured(written)) return;
  const std::string name =
      std::ranges::count(point.metrics, written, &Metric::name) > 0 ? written : reported_metric_of(written);
  const auto found = std::ranges::find(point.metrics, name, &Metric::name);
  if (found != point.metrics.end()) {
    if (!std::isfinite(found->value))
      add_once(check.warnings, fmt::format("{} was not finite at one point", in_quotes(name)));
    return;
  }
  const fs::path file = sweep.program.script_contents.value_or("");
  const std::string script = normalize_name(sweep.program.runs_notebook ? read_notebook(file).code
                                                                        : try_read_file(file).value_or(""));
  if (!point.has_completed && script.find(normalize_name(name)) != std::string::npos) {
    return add_once(check.warnings,
                    fmt::format("cannot tell whether {} is reported: the script has that name, but had "
                                "given only {} when it was stopped",
                                in_quotes(name), read));
  }
  const std::string hint = did_you_mean(name, check.metrics);
  add_once(check.problems,
           fmt::format("the metric {} was not reported{}; what was read is {}{}", in_quotes(name),
                       point.has_completed ? "" : " in the first epochs", read, printable(hint)));
}

void judge_difference(const SweepSpec& spec, SweepCheck& check) {
  const FirstReports& first = check.points.front();
  const FirstReports& second = check.points.back();
  std::array<TrialFigures, 2> common = {{{.point = first.trial.point}, {.point = first.trial.point}}};
  for (const auto& [key, value] : first.values) {
    const auto other = second.values.find(key);
    if (other == second.values.end() || std::isnan(value + other->second)) continue;
    common[0].curves[key.first].push_back(value);
    common[1].curves[key.first].push_back(other->second);
  }
  for (TrialFigures& each : common) keep_comparable_curves(each);
  if (common[0].curves.empty()) return;
  check.do_points_differ = common[0].curves != common[1].curves;
  if (*check.do_points_differ) return;

  std::vector<std::string> names = differing_parameters(spec.space, first.trial.point, second.trial.point);
  const bool may_act_later =
      !(first.has_completed && second.has_completed) && std::ranges::all_of(names, acts_only_later);
  std::ranges::transform(names, names.begin(), in_quotes);
  const std::string fact =
      fmt::format("both points gave identical figures, although they differ in {}", join(names, ", "));
  if (may_act_later || !is_distinctive(common[0])) {
    check.warnings.push_back(fact +
                             (may_act_later ? ", which may act only later" : ". That may be a plateau"));
  } else {
    check.problems.push_back(fact + ". The parameters do not seem to reach the script");
  }
}

void estimate_time(const SweepSpec& spec, SweepCheck& check) {
  Seconds sum = 0;
  for (const FirstReports& point : check.points)
    sum += estimate_trial_seconds(spec.space, point).value_or(NAN);
  if (!std::isfinite(sum)) return;
  check.trial_seconds = sum / static_cast<double>(check.points.size());
  if (const auto trials = spec.planned_trials())
    check.sweep_seconds = *check.trial_seconds * std::ceil(static_cast<double>(*trials) / spec.jobs);
}

}  // namespace

SweepCheck check_sweep(LoadedSweep& sweep, Seconds timeout,
                       const std::function<void(const Trial&)>& on_start) {
  SweepCheck check{.warnings = sweep.warnings};
  bool can_run = true;
  for (const ScriptFinding& finding : check_script(sweep).findings) {
    (finding.severity == ScriptFinding::kAdvice ? check.warnings : check.problems)
        .push_back(finding.place + ": " + finding.message);
    can_run &= finding.severity < ScriptFinding::kCannotRun;
  }
  if (!can_run) return check;

  // A cluster's nodes see only shared folders.
  const ScratchFolder folder = sweep.spec.slurm ? ScratchFolder(fs::current_path()) : ScratchFolder();
  if (sweep.spec.takes_snapshot) take_snapshot(find_code_files(sweep), folder.path(), sweep);
  FirstReportsOutcome outcome =
      run_to_first_reports(sweep, choose_trials(sweep.spec), folder.path(), timeout, on_start);
  check.points = std::move(outcome.trials);
  check.signal = outcome.signal;
  if (check.signal) return check;

  for (const FirstReports& point : check.points) {
    for (const Metric& metric : point.metrics) add_once(check.metrics, metric.name);
    for (const std::string& warning : point.warnings) add_once(check.warnings, printable(warning));
    if (point.has_folds && sweep.spec.objective && !sweep.spec.objective->averages_folds)
      add_once(
          check.warnings,
          "the script seems to have several folds; to rank by their mean, add 'folds: mean' to 'metric'");
  }
  for (const FirstReports& point : check.points) {
    if (point.failure.empty()) {
      judge_objective(sweep, point, check);
      if (const auto unread =
              point.metrics.empty() ? std::nullopt : unread_config_warning(sweep, point.exit)) {
        std::erase(check.warnings, *unread);
        add_once(check.problems, "a trial ran, but " + *unread);
      }
    } else {
      const std::string& error = point.exit.printed_error;
      add_once(check.problems,
               printable("a trial failed: " + point.failure + (error.empty() ? "" : ": " + error)));
    }
  }
  if (check.points.size() > 1) judge_difference(sweep.spec, check);
  estimate_time(sweep.spec, check);
  return check;
}

}  // namespace sweep
