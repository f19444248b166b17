#include "orchestrator/views/replication.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using Standing = ComparedLeader::Standing;

Value finite_or_null(double value) {
  return std::isfinite(value) ? Value(value) : Value();
}

Fields comparison_row(const SweepReader& reader, const ComparedLeader& leader, Format format,
                      bool has_unreliable) {
  const Replicates& runs = leader.runs;
  Fields row = {{"trial", runs.trial},
                {"mean", finite_or_null(leader.mean)},
                {"low", finite_or_null(leader.low)},
                {"high", finite_or_null(leader.high)},
                {"verdict", name_of(leader.standing)},
                {"in_sweep", runs.first_result},
                {"runs", std::ssize(runs.values)}};
  if (!is_for_people(format) || has_unreliable)
    row.insert(row.end(), {{"failed", runs.failed}, {"infeasible", runs.infeasible}});
  const Value point = field(reader.trial(runs.trial), "params");
  if (format == Format::kJson)
    row.insert(row.end(),
               {{"values", std::vector<Value>(runs.values.begin(), runs.values.end())}, {"params", point}});
  if (is_for_people(format)) row.push_back({"params", display_fields(reader.varying(point.fields()))});
  return row;
}

std::vector<Fields> comparison_rows(const SweepReader& reader, const Comparison& comparison, Format format) {
  const bool has_unreliable =
      std::ranges::count(comparison.leaders, Standing::kUnreliable, &ComparedLeader::standing) > 0;
  std::vector<Fields> rows;
  for (const ComparedLeader& leader : comparison.leaders)
    rows.push_back(comparison_row(reader, leader, format, has_unreliable));
  return rows;
}

}  // namespace

void write_comparison(const SweepReader& reader, const Comparison& comparison, Format format,
                      std::FILE* out) {
  write_rows(comparison_rows(reader, comparison, format), format, out, {.expendable = {"runs", "in_sweep"}});
}

Fields comparison_fields(const SweepReader& reader, const Comparison& comparison, int seeds,
                         const std::vector<std::string>& warnings) {
  const std::vector<Fields> rows = comparison_rows(reader, comparison, Format::kJson);
  const Replicates& first = comparison.leaders.front().runs;
  return {{"verdict", comparison.is_clear ? "clear" : "tie"},
          {"winner", first.values.empty() ? Value() : first.trial},
          {"metric", reader.sweep().objective->name},
          {"rows", std::vector<Value>(rows.begin(), rows.end())},
          {"warnings", warnings},
          {"summary", describe_verdict(comparison, seeds)}};
}

std::string describe_verdict(const Comparison& comparison, int seeds) {
  const ComparedLeader& first = comparison.leaders.front();
  if (comparison.is_clear)
    return fmt::format("Clear: on new seeds, trial {} beats each of the others.", first.runs.trial);
  if (first.standing == Standing::kUnreliable)
    return "No verdict: every leader failed or broke a constraint on some seed.";
  if (comparison.leaders.size() == 1) return "No verdict: there is only one leader.";
  if (comparison.ignores_seed) return "No verdict: these runs do not show how much a result varies.";
  std::vector<std::int64_t> rivals;
  for (const ComparedLeader& leader : std::span(comparison.leaders).subspan(1)) {
    if (leader.standing == Standing::kTied) rivals.push_back(leader.runs.trial);
  }
  if (rivals.empty())
    return fmt::format(
        "Tie: trial {} is the best of those that held on every seed, but another may be better when it does.",
        first.runs.trial);
  std::ranges::sort(rivals);
  return fmt::format(
      "Tie: trial {} has the best mean, but {} cannot tell it from trial{} {}. More --seeds may.",
      first.runs.trial, count_with_noun(seeds, "seed"), rivals.size() == 1 ? "" : "s",
      format_numbers(rivals));
}

}  // namespace sweep
