#include "orchestrator/views/ranking_warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/code.h"
#include "orchestrator/store/comparability.h"
#include "orchestrator/store/trial_figures.h"
#include "orchestrator/store/trial_warnings.h"

namespace sweep {
namespace {

std::string fold_warning(const SweepReader& reader) {
  const auto& objective = reader.sweep().objective;
  if (!objective) return "";
  if (!objective->averages_folds) {
    if (!reader.has_folds()) return "";
    return fmt::format(
        "Trials seem to have several folds, but are ranked by their {} value alone. To rank by the mean, add "
        "'folds: mean' to 'metric'; "
        "`sweep run --accept-changes` then ranks the finished trials again.",
        objective->summary == Summary::kBest || extreme_named(objective->name) ? "best" : "last");
  }
  const auto trials = reader.trials_by_fold_count();
  if (trials.empty()) return "";
  const auto& [fewest, short_trials] = *trials.begin();
  if (trials.size() > 1) {
    return fmt::format("The means may not be comparable: trial {} has {}, and trial {} has {}.",
                       short_trials.front(), count_with_noun(fewest, "fold"), trials.rbegin()->second.front(),
                       trials.rbegin()->first);
  }
  return fewest > 1 ? ""
                    : "No trial was seen to start a second fold, so 'folds: mean' had none to average. Print "
                      "a line such "
                      "as 'Fold 2' before each, or report a figure named 'fold'.";
}

std::optional<RankingWarning> changed_code_warning(const SweepReader& reader) {
  constexpr std::size_t kMaxNamed = 3;
  const auto changed = changed_files(reader);
  if (changed.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& [file, versions] : changed) {
    if (names.size() < kMaxNamed) names.push_back(printable(file));
  }
  std::vector<std::vector<std::int64_t>> groups;
  for (const auto& [hash, trials] : changed.begin()->second) groups.push_back(trials);
  std::ranges::sort(groups);
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(groups.size(), kMaxNamed); ++i)
    listed.push_back(format_numbers(groups[i]));
  const std::string files =
      join(names, ", ") +
      (changed.size() > names.size() ? fmt::format(" and {} more", changed.size() - names.size()) : "");
  return RankingWarning{
      "code " + files,
      fmt::format(
          "{} changed between trials, so their results may not compare. The trials of each version{}: {}{}. "
          "{}",
          files, changed.size() > 1 ? " of the first" : "", join(listed, "; "),
          groups.size() > listed.size() ? "; ..." : "",
          reader.sweep().run.source.snapshot.folder.empty()
              ? "With 'snapshot: true', edits do not reach a running sweep."
              : "For results from one version, run the file again with --sweep NEW_NAME.")};
}

RankingWarning mixed_unit_warning(const std::string& figure, const TrialsByUnit& units) {
  std::vector<std::string> parts;
  for (const auto& [unit, trials] : units)
    parts.push_back(fmt::format("{} in trial{} {}", unit.empty() ? "none" : unit,
                                trials.size() == 1 ? "" : "s", format_numbers(trials)));
  return {
      "units " + figure,
      fmt::format(
          "{} was printed in different units ({}), but only the numbers are compared. Print it in one unit.",
          in_quotes(figure), join(parts, "; "))};
}

std::string unfair_pruning_warning(const SweepReader& reader) {
  const std::vector<std::int64_t> trials = pruned_behind_infeasible(reader);
  if (trials.empty()) return "";
  return fmt::format(
      "Trial{} {} may have been pruned for trailing one that breaks a constraint; `sweep resume "
      "--retry-pruned` runs the pruned trials again.",
      trials.size() == 1 ? "" : "s", format_numbers(trials));
}

std::vector<RankingWarning> identical_result_warnings(const SweepReader& reader) {
  if (reader.sweep().run.source.is_replication) return {};  // leaders are often nearly the same point
  std::vector<VaryingParameter> varying;
  for (const StoredParameter& parameter : reader.parameters()) {
    if (parameter.varies) varying.push_back({parameter.name, parameter.choices});
  }
  std::vector<TrialFigures> trials =
      varying.empty() ? std::vector<TrialFigures>() : load_trials_with_ties(reader);
  // Counting a large sweep's trials is slow, and an unfinished sweep only has fewer warnings.
  std::vector<RankingWarning> if_complete = find_identical_results(trials, varying, true);
  if (if_complete.empty()) return {};
  const TrialCounts counts = reader.count_trials(false);
  const bool is_complete = reader.sweep().planned && std::ranges::all_of(counts.counts, [](const auto& each) {
                             return is_final(each.first) || each.second == 0;
                           });
  return is_complete ? if_complete : find_identical_results(std::move(trials), varying, false);
}

}  // namespace

std::vector<RankingWarning> comparison_warnings(const SweepReader& reader) {
  constexpr std::size_t kMaxIdenticalWarnings = 5;
  if (reader.sweep().run.source.is_watched)
    return {};  // runs of one command may well be alike, or edited in between
  std::vector<RankingWarning> warnings = identical_result_warnings(reader);
  warnings.resize(std::min(warnings.size(), kMaxIdenticalWarnings));
  for (const auto& [figure, units] : mixed_units(reader))
    warnings.push_back(mixed_unit_warning(figure, units));
  if (auto changed = changed_code_warning(reader)) warnings.push_back(std::move(*changed));
  return warnings;
}

std::vector<std::string> ranking_warnings(const SweepReader& reader) {
  constexpr std::size_t kMaxTrialWarnings = 5;
  std::vector<std::string> warnings;
  for (const auto& [text, trials] : trials_by_warning(reader)) {
    if (warnings.size() == kMaxTrialWarnings) break;
    warnings.push_back(fmt::format("Trial{} {}: {}{}", trials.size() == 1 ? "" : "s", format_numbers(trials),
                                   printable(text), text.ends_with('?') ? "" : "."));
  }
  warnings.push_back(fold_warning(reader));
  warnings.push_back(unfair_pruning_warning(reader));
  for (RankingWarning& warning : comparison_warnings(reader)) warnings.push_back(std::move(warning.text));
  std::erase(warnings, "");
  return warnings;
}

std::string split_repeats_warning(const SweepReader& reader, RankingRequest request, const Ranking& ranking) {
  if (reader.sweep().repeats == 1 || !std::exchange(request.where, std::nullopt)) return "";
  request.count = INT64_MAX;
  request.by.clear();
  for (const Criterion& criterion : ranking.criteria) request.by.push_back(criterion.name);
  std::map<std::int64_t, std::size_t> repeats_of;
  for (const RankingRow& row : rank_trials(reader, request).rows) {
    for (const std::int64_t trial : row.trials) repeats_of[trial] = row.trials.size();
  }
  const auto count = std::ranges::count_if(ranking.rows, [&](const RankingRow& row) {
    return row.trials.size() < repeats_of[row.trials.front()];
  });
  return count == 0
             ? ""
             : fmt::format(
                   "--where left out some repeats of {}, so the mean is only that of the repeats that passed",
                   count_with_noun(count, "point"));
}

}  // namespace sweep
