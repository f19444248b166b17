#pragma once

#include "orchestrator/app/operation_profiles.h"
#include "orchestrator/views/profile_comparison.h"

namespace sweep {

// A normal epoch and a slow one, by the framework's operations.
class OperationComparison {
 public:
  // Chooses the two epochs. Throws UsageError if one would be the first.
  explicit OperationComparison(ComparedEpochs compared);

  std::vector<OperationProfile>& profiles() { return profiles_; }
  std::string describe_epochs() const;
  bool is_complete() const;

  // These need a complete comparison.
  std::vector<Fields> rows() const;  // the largest growth first
  std::string conclusion() const;
  void write_trace(std::FILE* out) const;

 private:
  const OperationProfile& normal() const { return profiles_.front(); }
  const OperationProfile& slow() const { return profiles_.back(); }

  ComparedEpochs compared_;
  std::vector<OperationProfile> profiles_;
};

}  // namespace sweep
