#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "orchestrator/model/objective.h"
#include "orchestrator/model/search_settings.h"

namespace sweep {

// A trial's objective at each step so far, such that lower is better. What is not finite is infinity.
using Losses = std::span<const double>;

// A rule of `early_terminate`.
class Pruner {
 public:
  virtual ~Pruner() = default;

  // The figure by which trials are compared at the last of these steps, if the rule compares them there.
  virtual std::optional<double> value_to_compare(Losses losses) const = 0;

  // For each step, the entries of all trials that reached it, ascending.
  using PeerValues = std::map<std::size_t, std::vector<double>>;

  // Why the trial, whose own entries are in the field, should stop now.
  virtual std::optional<std::string> reason_to_prune(Losses losses, const PeerValues& peers) const = 0;
};

std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective);

}  // namespace sweep
