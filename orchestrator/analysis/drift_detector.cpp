#include "orchestrator/analysis/drift_detector.h"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>

#include "orchestrator/analysis/slow_intervals.h"

namespace sweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kMaxSamples = 2000;
constexpr std::size_t kMinSlowTrials = 4;
constexpr std::size_t kMaxColumns = 100;

// Adds one parameter's columns to the design matrix. A number with many values gets a linear and a quadratic
// term, of its logarithm if it is positive. Any other parameter is one-hot encoded, less one value.
void add_columns(const std::vector<const Value*>& values, std::vector<VectorXd>& columns) {
  constexpr std::size_t kMaxLevels = 5;
  const auto rows = std::ssize(values);
  std::map<std::string, VectorXd> indicators;
  VectorXd numbers(rows);
  for (Index row = 0; const Value* value : values) {
    if (indicators.size() <= kMaxColumns + 1)
      indicators.try_emplace(value->identity(), VectorXd::Zero(rows)).first->second[row] = 1;
    numbers[row++] = value->is_number() ? value->real() : NAN;
  }
  if (indicators.size() > kMaxLevels && numbers.allFinite()) {
    if (numbers.minCoeff() > 0) numbers = numbers.array().log();
    numbers.array() -= numbers.mean();
    numbers /= numbers.cwiseAbs().maxCoeff();
    columns.push_back(numbers);
    columns.emplace_back(numbers.array().square());
  } else {
    for (auto each = std::next(indicators.begin()); each != indicators.end(); ++each)
      columns.push_back(each->second);
  }
}

VectorXd least_squares(const MatrixXd& design, const VectorXd& target) {
  MatrixXd normal = design.transpose() * design;
  normal.diagonal().array() += 1e-6;  // a ridge, since two parameters may be collinear
  return normal.ldlt().solve(design.transpose() * target);
}

}  // namespace

void DriftDetector::add(std::int64_t trial, const Point& workload, const EpochSummary& steady) {
  if (trials_seen_++ % stride_ != 0) return;
  samples_.push_back({trial, workload, steady});
  if (samples_.size() < kMaxSamples) return;
  for (std::size_t i = 1; i < kMaxSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i]);
  samples_.resize(kMaxSamples / 2);
  stride_ *= 2;
}

// The epoch times with the parameters' effect removed. Returns nothing if there are too few trials for the
// fit, or if the order of the trials follows their parameters, as in a grid.
std::optional<std::vector<Seconds>> DriftDetector::adjusted_times() const {
  const auto rows = std::ssize(samples_);
  std::map<std::string, std::vector<const Value*>> by_name;
  for (const TrialSample& sample : samples_) {
    for (const Field& each : sample.workload) by_name[each.name];
  }
  std::vector<VectorXd> columns;
  for (auto& [name, values] : by_name) {
    for (const TrialSample& sample : samples_) values.push_back(&field(sample.workload, name));
    add_columns(values, columns);
    if (columns.size() > kMaxColumns) return std::nullopt;
  }
  const auto width = std::ssize(columns);
  if (rows < 2 * width + 8) return std::nullopt;

  // Each period of the sweep has its own intercept, so that a drift is not attributed to the parameters.
  const Index periods = std::min<Index>(8, rows / 4);
  MatrixXd design = MatrixXd::Zero(rows, width + periods);
  for (Index i = 0; const VectorXd& column : columns) design.col(i++) = column.array() - column.mean();
  VectorXd log_times(rows);
  for (Index row = 0; const TrialSample& sample : samples_) {
    design(row, width + row * periods / rows) = 1;
    log_times[row++] = std::log(sample.steady.seconds);
  }
  if (width > 0) {
    const MatrixXd parameters = design.leftCols(width);
    const VectorXd order = VectorXd::LinSpaced(rows, -1, 1);
    if ((parameters * least_squares(parameters, order)).squaredNorm() > 0.6 * order.squaredNorm())
      return std::nullopt;
    log_times -= parameters * least_squares(design, log_times).head(width);
  }
  const VectorXd times = log_times.array().exp();
  return std::vector(times.begin(), times.end());
}

DriftDetector::DriftResult DriftDetector::conclude() const {
  DriftResult result;
  const auto adjusted = adjusted_times();
  std::vector<Seconds> raw;
  for (const TrialSample& sample : samples_) raw.push_back(sample.steady.seconds);
  std::vector<Seconds> times = adjusted.value_or(raw);
  // `find_slow_intervals` has thresholds on the time lost, so scale each trial's epoch time by its epochs.
  const double epochs = samples_.empty() ? 1 : static_cast<double>(samples_.back().steady.epochs);
  for (Seconds& time : times) time *= epochs;

  const auto summarize = [&](IndexRange range, Seconds seconds) {
    EpochSummary all{seconds / epochs, range.size()};
    for (std::size_t i = range.begin; i < range.end; ++i) all.resources.append(samples_[i].steady.resources);
    return all;
  };
  for (const SlowInterval& interval : find_slow_intervals(times)) {
    const auto [begin, end] = interval.slow_range;
    if (interval.shape == SlowInterval::Shape::kSlowStart || end - begin < kMinSlowTrials) continue;
    if (!adjusted) {
      result.note = fmt::format(
          "Later trials have slower epochs, but also other parameters, which may explain it. "
          "`sweep doctor --confirm {}` shows whether the first still runs at its old speed.",
          samples_.front().trial);
      break;
    }
    if (interval.shape == SlowInterval::Shape::kStep && begin < kMinSlowTrials) continue;
    const EpochComparison comparison{summarize(interval.normal_range, interval.normal),
                                     summarize(interval.slow_range, interval.slow)};
    Finding& finding = result.findings.emplace_back(Finding{.trial = samples_[begin].trial,
                                                            .kind = FindingKind::kAcrossTrials,
                                                            .normal = comparison.normal.seconds,
                                                            .slow = comparison.slow.seconds,
                                                            .explanation = explain_slowdown(comparison),
                                                            .compared_with = Baseline::kAdjustedTrials});
    for (std::int64_t trial = *finding.trial + 1; trial <= samples_[end - 1].trial; ++trial)
      finding.later_trials.push_back(trial);
  }
  return result;
}

}  // namespace sweep
