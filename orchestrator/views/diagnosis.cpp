#include "orchestrator/views/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/analysis/profile_notes.h"
#include "orchestrator/analysis/sweep_doctor.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/profiles.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/ranking_warnings.h"

namespace sweep {
namespace {

void locate_slowdowns(const SweepReader& reader, std::vector<Finding>& findings) {
  for (Finding& finding : findings)
    locate_slowdown(finding, [&](const EpochRange& range) { return load_profile(reader, range); });
}

Diagnosis diagnose_trials(const SweepReader& reader, std::int64_t first, std::int64_t last) {
  SweepDoctor doctor;
  each_timeline(
      reader, [&](const Timeline& timeline) { doctor.examine(timeline); }, first, last);
  return std::move(doctor).conclude();
}

// Findings of the same kind and cause are much alike, so only the first few are printed in full.
void write_findings(const std::vector<Finding>& findings, const Terminal& terminal, std::FILE* out) {
  constexpr std::size_t kMaxPerGroup = 3;
  std::map<std::pair<Cause, FindingKind>, std::vector<const Finding*>> groups;
  for (const Finding& finding : findings) {
    auto& group = groups[{finding.explanation.cause, finding.kind}];
    group.push_back(&finding);
    if (group.size() <= kMaxPerGroup) fmt::print(out, "{}\n\n", describe(finding, terminal));
  }
  for (const auto& [key, group] : groups) {
    if (group.size() <= kMaxPerGroup) continue;
    std::vector<std::int64_t> trials;
    for (std::size_t i = kMaxPerGroup; i < group.size(); ++i)
      std::ranges::copy(group[i]->trials(), std::back_inserter(trials));
    fmt::print(out, "{}\n\n",
               terminal.wrap(fmt::format("The same ({}, {}) in trial{} {}. --format csv lists each.",
                                         name_of(key.second), name_of(key.first),
                                         trials.size() > 1 ? "s" : "", format_numbers(trials))));
  }
}

void write_text(const Diagnosis& diagnosis, const std::optional<Confirmation>& confirmation, std::FILE* out) {
  const Terminal terminal(::fileno(out));
  write_findings(diagnosis.findings, terminal, out);
  if (confirmation)
    return fmt::print(out, "{}\n", terminal.paint(TextStyle::kBold, terminal.wrap(confirmation->text)));
  if (diagnosis.findings.empty()) {
    fmt::print(
        out, "{}\n",
        diagnosis.trials == 0
            ? "No trial has a timed epoch yet, so there is nothing to examine."
            : fmt::format("No slowdown in {}{}.", describe_extent(diagnosis),
                          diagnosis.trials > 1 ? " of " + count_with_noun(diagnosis.trials, "trial") : ""));
  }
  for (const std::string& warning : diagnosis.warnings)
    fmt::print(out, "{}\n",
               terminal.paint(TextStyle::kWarning, terminal.wrap("Warning: " + warning, "", "  ")));
  for (const std::string& note : diagnosis.notes)
    fmt::print(out, "{}\n", terminal.wrap("Note: " + note, "", "  "));
  if (diagnosis.trials == 0 || diagnosis.missing_sensors.empty()) return;
  const bool has_no_readings = diagnosis.missing_sensors == missing_sensors({});
  fmt::print(out, "{}\n",
             terminal.paint(
                 TextStyle::kFaint,
                 terminal.wrap(
                     has_no_readings
                         ? "Only times were known; no sensor was read."
                         : "Not measured: " + join(diagnosis.missing_sensors, ", ") +
                               ". Either there is no such sensor here, or the trials were too short for it.",
                     "", "  ")));
}

std::vector<Fields> finding_rows(const Diagnosis& diagnosis) {
  std::vector<Fields> rows(diagnosis.findings.size());
  std::ranges::transform(diagnosis.findings, rows.begin(),
                         [](const Finding& each) { return fields_of(each); });
  return rows;
}

}  // namespace

Value rounded_seconds(Seconds seconds) {
  return parse_real(fmt::format("{:.4g}", seconds));
}

std::string describe_extent(const Diagnosis& diagnosis) {
  std::vector<std::string> counts;
  if (diagnosis.epochs > 0) counts.push_back(count_with_noun(diagnosis.epochs, "epoch"));
  if (diagnosis.steps > 0) counts.push_back(count_with_noun(diagnosis.steps, "step"));
  return join(counts, " and ");
}

Diagnosis diagnose(const SweepReader& reader) {
  Diagnosis diagnosis = diagnose_trials(reader, 0, INT64_MAX);
  add_profiles(reader, diagnosis);
  diagnosis.warnings = ranking_warnings(reader);
  return diagnosis;
}

void add_profiles(const SweepReader& reader, Diagnosis& diagnosis) {
  locate_slowdowns(reader, diagnosis.findings);
  std::ranges::move(profile_notes(diagnosis.steady_epochs,
                                  [&](const EpochRange& range) { return load_profile(reader, range); }),
                    std::back_inserter(diagnosis.notes));
}

std::map<std::int64_t, std::vector<Finding>> findings_by_trial(const SweepReader& reader,
                                                               const std::vector<std::int64_t>& trials) {
  constexpr std::int64_t kMaxEpochsForFullDiagnosis = 20'000;
  constexpr std::int64_t kNeighbours = 10;
  std::map<std::int64_t, std::vector<Finding>> found;
  const auto keep = [&](Diagnosis diagnosis, const std::set<std::int64_t>& wanted) {
    std::erase_if(diagnosis.findings, [&](const Finding& finding) {
      return std::ranges::none_of(finding.trials(),
                                  [&](std::int64_t trial) { return wanted.contains(trial); });
    });
    locate_slowdowns(reader, diagnosis.findings);
    for (const Finding& finding : diagnosis.findings) {
      for (const std::int64_t trial : finding.trials()) {
        if (wanted.contains(trial)) found[trial].push_back(finding);
      }
    }
  };
  if (trials.empty()) return found;
  if (has_more_epochs_than(reader, kMaxEpochsForFullDiagnosis) &&
      std::ssize(trials) * kNeighbours < reader.last_trial()) {
    for (const std::int64_t trial : trials)
      keep(diagnose_trials(reader, trial - kNeighbours, trial), {trial});
  } else {
    keep(diagnose_trials(reader, 0, INT64_MAX), {trials.begin(), trials.end()});
  }
  return found;
}

Value worst_cause(const std::vector<Finding>& findings) {
  if (findings.empty()) return {};
  return name_of(std::ranges::max_element(findings, {}, &Finding::ratio)->explanation.cause);
}

SweepReader::Causes worst_causes(const SweepReader& reader) {
  std::vector<Finding> findings = diagnose_trials(reader, 0, INT64_MAX).findings;
  std::ranges::stable_sort(findings, std::greater(), &Finding::ratio);
  SweepReader::Causes causes;
  for (const Finding& finding : findings) {
    for (const std::int64_t trial : finding.trials())
      causes.emplace(trial, name_of(finding.explanation.cause));
  }
  return causes;
}

Fields fields_of(const Confirmation& confirmation) {
  return {{"verdict", name_of(confirmation.conclusion)},
          {"ratio", std::round(confirmation.ratio * 100) / 100},
          {"summary", confirmation.text}};
}

Fields fields_of(const SlowLine& line, const std::string& function_key) {
  const Frame* callee = line.callee();
  const Stack callers = line.callers();
  return {{function_key, line.line.function},
          {"file", line.line.file},
          {"line", line.line.line},
          {"normal_seconds", rounded_seconds(line.normal)},
          {"slow_seconds", rounded_seconds(line.slow)},
          {"library", callee == nullptr || callee->library.empty() ? Value() : callee->library},
          {"call", callee == nullptr ? Value() : callee->function},
          {"in_worker", has_activity(callers, activity::kWorkers)}};
}

Fields fields_of(const Finding& finding) {
  const std::vector<std::int64_t> trials = finding.trials();
  std::vector<Value> where(finding.where.size());
  std::ranges::transform(finding.where, where.begin(),
                         [](const SlowLine& each) { return fields_of(each, "function"); });
  return {{"trial", finding.trial},
          {"kind", name_of(finding.kind)},
          {"epoch", finding.epoch},
          {"ratio", std::round(finding.ratio() * 100) / 100},
          {"cause", name_of(finding.explanation.cause)},
          {"evidence", finding.explanation.evidence},
          {"advice", finding.advice()},
          {"summary", finding.headline()},
          {"last_epoch", finding.last_epoch},
          {"normal_seconds", finding.normal},
          {"slow_seconds", finding.slow},
          {"trials", std::vector<Value>(trials.begin(), trials.end())},
          {"unit", finding.is_by_step ? "step" : "epoch"},
          {"where", std::move(where)},
          {"where_summary", finding.describe_where()}};
}

Fields fields_of(const Diagnosis& diagnosis) {
  const std::vector<Fields> rows = finding_rows(diagnosis);
  return {{"findings", std::vector<Value>(rows.begin(), rows.end())},
          {"notes", diagnosis.notes},
          {"missing_sensors", diagnosis.missing_sensors},
          {"warnings", diagnosis.warnings}};
}

std::string describe(const Finding& finding, const Terminal& terminal, const std::string& label) {
  const Explanation& why = finding.explanation;
  const std::string where = finding.describe_where();
  return fmt::format(
      "{}\n{}\n{}{}", terminal.paint(TextStyle::kWarning, terminal.wrap(label + finding.headline())),
      terminal.wrap(fmt::format("{}: {}", name_of(why.cause), why.evidence), "  ", "  "),
      where.empty() ? "" : terminal.paint(TextStyle::kBold, terminal.wrap(where, "  ", "  ")) + "\n",
      terminal.wrap(finding.advice(), "  ", "  "));
}

void write_diagnosis(const Diagnosis& diagnosis, const std::optional<Confirmation>& confirmation,
                     Format format, std::FILE* out) {
  if (format == Format::kTable) return write_text(diagnosis, confirmation, out);
  if (format != Format::kJson) return write_rows(finding_rows(diagnosis), format, out);
  Fields all = fields_of(diagnosis);
  if (confirmation) all.push_back({"confirmation", fields_of(*confirmation)});
  fmt::print(out, "{}\n", Value(std::move(all)).json());
}

}  // namespace sweep
