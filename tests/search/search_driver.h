#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "config/loading.h"
#include "orchestrator/model/json.h"
#include "orchestrator/search/search.h"

namespace sweep::test {

inline SweepSpec spec_with(std::string_view method, const std::string& rest) {
  const std::string metric = rest.find("metric:") == std::string::npos ? "metric: loss\n" : "";
  return load(metric + "program: echo\nmethod: " + std::string(method) + "\n" + rest).spec;
}

inline double parameter_value(const Point& point, const std::string& name) {
  return field(point, name).real();
}

// Runs a search on a loss function, one trial at a time, and keeps the history as the store would. A NaN loss
// fails the trial.
class SearchDriver {
 public:
  using Function = std::function<double(const Point&)>;

  explicit SearchDriver(Function function) : function_(std::move(function)) {}

  // Each call makes a new `Search`, as resuming a sweep does.
  void run(const SweepSpec& spec, std::size_t max_trials = SIZE_MAX) {
    Search search(spec, history_);
    for (std::optional<Trial> trial; max_trials-- > 0 && (trial = search.next());) {
      const double loss = function_(trial->point);
      TrialResult result{std::isnan(loss) ? State::kFailed : State::kCompleted, loss};
      if (spec.early_stopping) result = train(*trial, loss);
      if (spec.needs_assessment() && result.has_final_value()) result.add(assess(spec, trial->point, loss));
      search.tell(*trial, result);
      const Point stored = parse_json(Value(trial->point).json())->fields();
      const auto coordinates = spec.space.locate(stored);
      history_.trials.push_back({trial->number, trial->key, trial->repeat, result,
                                 coordinates.value_or(Coordinates()), trial->objective_curve});
      EXPECT_EQ(coordinates ? spec.space.key_of(*coordinates) : key_outside_space(stored), trial->key);
      history_.next_number = trial->number + 1;
      trials.push_back(*trial);
      best = std::fmin(best, loss);
    }
  }

  std::vector<std::string> points() const {
    std::vector<std::string> texts(trials.size());
    std::ranges::transform(trials, texts.begin(),
                           [](const Trial& trial) { return Value(trial.point).json(); });
    return texts;
  }

  void learn_from(std::vector<Hint> hints) { history_.hints = std::move(hints); }

  Function cost = [](const Point& point) {
    return static_cast<double>(stable_hash(Value(point).json()) % 100);
  };
  std::vector<Trial> trials;
  double best = NAN;

 private:
  // Every other objective is the cost, and so is the only figure that constraints can name.
  Assessment assess(const SweepSpec& spec, const Point& point, double loss) const {
    Assessment assessment{std::vector<double>(1 + spec.other_objectives.size(), cost(point))};
    assessment.objectives.front() = loss;
    for (const ResultConstraint& each : spec.constraints)
      assessment.excesses.push_back(each.excess->evaluate({{"cost", cost(point)}})->real());
    return assessment;
  }

  // A curve that falls to the loss. It is cut short if that is well behind the best.
  TrialResult train(Trial& trial, double loss) const {
    const bool is_pruned = !(loss < 2 * best + 0.05) && !std::isnan(best);
    const int epochs = is_pruned ? 1 : 8;
    for (int epoch = 1; epoch <= epochs; ++epoch) trial.objective_curve.set(epoch, loss + 8.0 / epoch - 1);
    return {is_pruned ? State::kPruned : State::kCompleted, trial.objective_curve.back().value, epochs};
  }

  Function function_;
  History history_;
};

}  // namespace sweep::test
