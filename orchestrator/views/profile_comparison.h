#pragma once

#include "orchestrator/analysis/finding.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"

namespace sweep {

// A trial's slow epochs and the normal ones, as `sweep profile` and the page compare them.
struct ComparedEpochs {
  std::optional<Finding> finding;  // without one, its slowest epoch is compared with the others
  EpochRange normal;
  EpochRange slow;
  Seconds normal_seconds = 0;  // per epoch
  Seconds slow_seconds = 0;

  std::string describe() const;  // "epochs 7-12 against 2-6"
};

ComparedEpochs epochs_compared_by(const Finding& finding);
// Takes the trial's worst finding, if it has any. Throws UsageError if it has too few timed epochs.
ComparedEpochs choose_compared_epochs(const SweepReader& reader, std::int64_t trial);

// A node of a differential flame graph. Its times are per epoch, and include its children's.
struct FlameNode {
  Frame frame;
  Seconds normal = 0;
  Seconds slow = 0;
  std::vector<FlameNode> children;

  std::string label() const;
};

struct ProfileComparison {
  ComparedEpochs epochs;
  EpochsProfile normal;
  EpochsProfile slow;

  bool has_samples() const { return normal.profile.samples > 0 && slow.profile.samples > 0; }
  // These need samples.
  FlameNode flame_graph() const;
  // A row for each of the user's functions, the largest growth first.
  std::vector<Fields> rows_by_function() const;
};

ProfileComparison load_comparison(const SweepReader& reader, const ComparedEpochs& epochs);

// Writes rows of `sweep profile`. A table gets the first few, with their times rounded for people.
void write_profile_rows(const std::vector<Fields>& rows, Format format, std::FILE* out);

// A trace for Perfetto, with a flame graph of each side.
void write_flame_trace(const ProfileComparison& comparison, std::FILE* out);

}  // namespace sweep
