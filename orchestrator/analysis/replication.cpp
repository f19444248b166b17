#include "orchestrator/analysis/replication.h"

#include <algorithm>
#include <array>

#include "orchestrator/model/distribution.h"
#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

using Standing = ComparedLeader::Standing;

// Below 5%, since real results are not quite normally distributed.
constexpr double kSignificance = 0.04;

bool has_spread(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

double variance_of(const ComparedLeader& leader) {
  return std::pow(mean_and_deviation(leader.runs.values).second, 2);
}

bool is_unreliable(const ComparedLeader& leader) {
  return leader.runs.failed + leader.runs.infeasible > 0 || leader.runs.values.empty();
}

// A coarse metric can give the same value a few times by chance. Then `usual_variance` stands in for its own.
double squared_error_of(const ComparedLeader& leader, double usual_variance) {
  const std::vector<double>& values = leader.runs.values;
  return (has_spread(values) ? variance_of(leader) : usual_variance) / static_cast<double>(values.size());
}

void set_interval(ComparedLeader& leader, double usual_variance) {
  const auto count = static_cast<double>(leader.runs.values.size());
  if (count < 2) return;
  const double margin =
      student_quantile(0.975, count - 1) * std::sqrt(squared_error_of(leader, usual_variance));
  leader.low = leader.mean - margin;
  leader.high = leader.mean + margin;
}

bool beats(const ComparedLeader& first, const ComparedLeader& other, Goal goal, double usual_variance,
           double significance) {
  double squared_error = 0;
  double weighted_squares = 0;
  for (const ComparedLeader* each : {&first, &other}) {
    const auto count = static_cast<double>(each->runs.values.size());
    if (count < 2) return false;
    const double share = squared_error_of(*each, usual_variance);
    squared_error += share;
    weighted_squares += share * share / (count - 1);
  }
  if (!std::isnormal(weighted_squares)) return false;
  const double gap = as_loss(goal, other.mean) - as_loss(goal, first.mean);
  return gap > student_quantile(1 - significance / 2, squared_error * squared_error / weighted_squares) *
                   std::sqrt(squared_error);
}

}  // namespace

std::string_view name_of(ComparedLeader::Standing standing) {
  constexpr std::array kNames = {"best", "tied", "worse", "unreliable"};
  return kNames.at(static_cast<std::size_t>(standing));
}

Comparison compare_replicates(std::vector<Replicates> leaders, Goal goal) {
  Comparison comparison;
  std::vector<ComparedLeader>& rows = comparison.leaders;
  std::vector<double> variances;
  bool has_repeated = false;
  for (Replicates& runs : leaders) {
    ComparedLeader& row = rows.emplace_back(ComparedLeader{std::move(runs)});
    row.mean = mean_and_deviation(row.runs.values).first;
    has_repeated |= row.runs.values.size() > 1;
    if (has_spread(row.runs.values)) variances.push_back(variance_of(row));
  }
  comparison.ignores_seed = has_repeated && variances.empty();
  const double usual_variance = variances.empty() ? 0 : median(variances);
  for (ComparedLeader& row : rows) set_interval(row, usual_variance);
  std::ranges::stable_sort(rows, {}, [&](const ComparedLeader& row) {
    return std::pair(is_unreliable(row), as_loss(goal, row.mean));
  });
  const auto is_beaten = [&](const ComparedLeader& row, double significance) {
    return &row != &rows.front() && beats(rows.front(), row, goal, usual_variance, significance);
  };
  // One that always breaks a constraint is no rival. One that fails may have met a passing fault.
  const auto is_out = [&](const ComparedLeader& row) {
    return (row.runs.infeasible > 0 && std::ssize(row.runs.values) == row.runs.infeasible) ||
           is_beaten(row, kSignificance);
  };
  comparison.is_clear = rows.size() > 1 && !is_unreliable(rows.front()) && !comparison.ignores_seed &&
                        std::all_of(rows.begin() + 1, rows.end(), is_out);
  // In a tie, any pair could have come out as first and last, so each test must be stricter.
  const auto pairs = static_cast<double>(rows.size() * (rows.size() - 1)) / 2;
  for (ComparedLeader& row : rows) {
    const bool is_worse = is_beaten(row, comparison.is_clear ? kSignificance : kSignificance / pairs);
    row.standing = is_unreliable(row) ? Standing::kUnreliable : is_worse ? Standing::kWorse : Standing::kTied;
  }
  if (comparison.is_clear) rows.front().standing = Standing::kBest;
  return comparison;
}

}  // namespace sweep
