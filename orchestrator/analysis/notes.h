#pragma once

#include <map>

#include "orchestrator/analysis/trial_findings.h"

namespace sweep {

// Gathers what is worth a word but is no slowdown, and says each thing once for all the trials.
class Notes {
 public:
  void add(const Timeline& timeline, const TrialFindings& examined);
  std::vector<std::string> texts() const;

 private:
  struct Stillness {
    std::int64_t trials = 0;  // that reported it often enough to tell
    std::vector<std::int64_t> still;
    double value = 0;
    bool loss_moves = false;
  };
  struct Condition {
    std::string detail;
    std::vector<std::int64_t> trials;
  };

  void look_at_metrics(const Timeline& timeline);
  void look_at_conditions(std::int64_t trial, const EpochSummary& steady);
  std::string where(const std::vector<std::int64_t>& trials) const;

  bool is_log_ = false;
  std::vector<double> warm_ups_;
  std::map<std::string, Stillness> metrics_;
  std::map<std::string_view, Condition> conditions_;
};

}  // namespace sweep
