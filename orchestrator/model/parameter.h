#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/choices.h"
#include "orchestrator/model/distribution.h"

namespace sweep {

struct Parameter {
  std::string name;                          // with dots, when nested
  Choices choices;                           // none for a continuous one
  std::optional<Value> default_value;      // what trials from before this parameter existed had
  std::optional<Distribution> distribution;  // with choices: a draw is rounded to the nearest
  std::vector<double> probabilities;         // of the choices; empty for equal ones
  std::vector<std::string> path;             // when nested: the groups around it, then its own name
  std::vector<std::int64_t> zipped;          // when in a `zip`: its choice at each index of the axis

  bool is_continuous() const { return choices.size() == 0; }
  bool varies() const { return choices.size() != 1; }
  Value example() const { return is_continuous() ? Value(distribution->quantile(0.5)) : choices.at(0); }
  std::int64_t choice_at(std::int64_t index) const {
    return zipped.empty() ? index : zipped[static_cast<std::size_t>(index)];
  }
};

// By its name: `epochs`, `max_epochs` and the like.
bool is_epoch_count(std::string_view parameter);

}  // namespace sweep
