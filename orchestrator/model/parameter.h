#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/choices.h"
#include "orchestrator/model/distribution.h"

namespace sweep {

// Works out a value from named ones, such as a parameter's from the others. It may be used from any thread.
class Formula {
 public:
  virtual ~Formula() = default;

  virtual const std::string& text() const = 0;
  virtual const std::vector<std::string>& inputs() const = 0;  // the names that it uses
  // Returns nullopt if it has no value because the point lacks an input.
  virtual std::optional<Value> evaluate(const Fields& point) const = 0;

  // Whether it is true, as a condition. NULL is not.
  bool holds_for(const Fields& point) const { return evaluate(point).value_or(Value()).real() != 0; }
};

// One entry of a sweep file's `parameters`, which may be a constant.
struct Parameter {
  // How `min` and `max` are written: as the values themselves, as their logarithms, or as those negated.
  enum class Bounds { kValues, kExponents, kNegatedExponents };

  std::string name;                          // dotted when nested, as in "optimizer.lr"
  Choices choices;                           // empty for a continuous parameter
  std::optional<Value> default_value;        // assumed for trials from before the parameter was added
  std::optional<Distribution> distribution;  // if there are also choices, draws are rounded to them
  std::vector<double> probabilities;         // one for each choice; empty when all are equally likely
  std::vector<std::string> path;             // only when nested: its groups, then its own name
  std::vector<std::int64_t> zipped;          // only in a `zip`: its choice at each index of the axis
  std::string place;                         // FILE:LINE:COLUMN, for messages
  std::shared_ptr<const Formula> formula;    // only for `compute`. Its one choice is then only an example
  Bounds bounds = Bounds::kValues;

  bool is_continuous() const { return choices.size() == 0; }
  bool varies() const { return choices.size() != 1; }
  Value example() const { return is_continuous() ? Value(distribution->quantile(0.5)) : choices.at(0); }
  std::int64_t choice_at(std::int64_t index) const {
    return zipped.empty() ? index : zipped[static_cast<std::size_t>(index)];
  }
};

// Whether the name is one such as `epochs` or `max_epochs`.
bool is_epoch_count(std::string_view parameter);

// Whether the name is one such as `seed` or `trainer.random_state`.
bool names_a_seed(std::string_view parameter);

}  // namespace sweep
