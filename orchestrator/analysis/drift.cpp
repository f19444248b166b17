#include "orchestrator/analysis/drift.h"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>

#include "orchestrator/analysis/shapes.h"

namespace sweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kMostSamples = 2000;
constexpr std::size_t kFewestSlowTrials = 4;
constexpr std::size_t kMostColumns = 100;

// A curve in the logarithm for a number with many values; else a column for each value but one.
void add_columns(const std::vector<const Value*>& values, std::vector<VectorXd>& columns) {
  constexpr std::size_t kMostLevels = 5;
  const auto rows = std::ssize(values);
  std::map<std::string, VectorXd> indicators;
  VectorXd numbers(rows);
  for (Index row = 0; const Value* value : values) {
    if (indicators.size() <= kMostColumns + 1)
      indicators.try_emplace(value->identity(), VectorXd::Zero(rows)).first->second[row] = 1;
    numbers[row++] = value->is_number() ? value->real() : NAN;
  }
  if (indicators.size() > kMostLevels && numbers.allFinite()) {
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
  normal.diagonal().array() += 1e-6;  // two parameters may move as one
  return normal.ldlt().solve(design.transpose() * target);
}

}  // namespace

void Drift::add(std::int64_t trial, const Point& work, const EpochSummary& steady) {
  if (offered_++ % stride_ != 0) return;
  samples_.push_back({trial, work, steady});
  if (samples_.size() < kMostSamples) return;
  for (std::size_t i = 1; i < kMostSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i]);
  samples_.resize(kMostSamples / 2);
  stride_ *= 2;
}

// Nothing where the order of the trials follows their parameters, as in a grid.
std::optional<std::vector<Seconds>> Drift::times_at_equal_work() const {
  const auto rows = std::ssize(samples_);
  std::map<std::string, std::vector<const Value*>> by_name;
  for (const Sample& sample : samples_) {
    for (const Field& each : sample.work) by_name[each.name];
  }
  std::vector<VectorXd> columns;
  for (auto& [name, values] : by_name) {
    for (const Sample& sample : samples_) values.push_back(&field(sample.work, name));
    add_columns(values, columns);
    if (columns.size() > kMostColumns) return std::nullopt;
  }
  const auto width = std::ssize(columns);
  if (rows < 2 * width + 8) return std::nullopt;

  // Each period of the sweep has a level of its own, so that a drift is not put down to the parameters.
  const Index periods = std::min<Index>(8, rows / 4);
  MatrixXd design = MatrixXd::Zero(rows, width + periods);
  for (Index i = 0; const VectorXd& column : columns) design.col(i++) = column.array() - column.mean();
  VectorXd logs(rows);
  for (Index row = 0; const Sample& sample : samples_) {
    design(row, width + row * periods / rows) = 1;
    logs[row++] = std::log(sample.steady.seconds);
  }
  if (width > 0) {
    const MatrixXd parameters = design.leftCols(width);
    const VectorXd order = VectorXd::LinSpaced(rows, -1, 1);
    if ((parameters * least_squares(parameters, order)).squaredNorm() > 0.6 * order.squaredNorm())
      return std::nullopt;
    logs -= parameters * least_squares(design, logs).head(width);
  }
  const VectorXd times = logs.array().exp();
  return std::vector(times.begin(), times.end());
}

Drift::Result Drift::conclude() const {
  Result result;
  const auto adjusted = times_at_equal_work();
  std::vector<Seconds> raw;
  for (const Sample& sample : samples_) raw.push_back(sample.steady.seconds);
  std::vector<Seconds> times = adjusted.value_or(raw);
  // The search weighs the time lost, and each of these stands for many epochs.
  const double epochs = samples_.empty() ? 1 : static_cast<double>(samples_.back().steady.epochs);
  for (Seconds& time : times) time *= epochs;

  const auto portion = [&](Range range, Seconds seconds) {
    EpochSummary all{seconds / epochs, range.size()};
    for (std::size_t i = range.begin; i < range.end; ++i) all.resources.append(samples_[i].steady.resources);
    return all;
  };
  for (const SlowStretch& stretch : find_slow_stretches(times)) {
    const auto [begin, end] = stretch.slow_range;
    if (stretch.shape == SlowStretch::Shape::kSlowStart || end - begin < kFewestSlowTrials) continue;
    if (!adjusted) {
      result.note = fmt::format(
          "Later trials have slower epochs, but also other parameters, which may be all the reason. `sweep "
          "doctor "
          "--confirm {}` shows whether the first still runs at its old speed.",
          samples_.front().trial);
      break;
    }
    if (stretch.shape == SlowStretch::Shape::kStep && begin < kFewestSlowTrials) continue;
    const Contrast contrast{portion(stretch.normal_range, stretch.normal),
                            portion(stretch.slow_range, stretch.slow)};
    Finding& finding = result.findings.emplace_back(Finding{.trial = samples_[begin].trial,
                                                            .kind = FindingKind::kAcrossTrials,
                                                            .normal = contrast.normal.seconds,
                                                            .slow = contrast.slow.seconds,
                                                            .explanation = explain(contrast),
                                                            .compared_with = Baseline::kParameters});
    for (std::int64_t trial = *finding.trial + 1; trial <= samples_[end - 1].trial; ++trial)
      finding.later_trials.push_back(trial);
  }
  return result;
}

}  // namespace sweep
