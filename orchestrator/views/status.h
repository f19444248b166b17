#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "orchestrator/store/failures.h"
#include "orchestrator/views/table.h"

namespace sweep {

Fields status_fields(const SweepReader& reader, bool with_outdated);
void write_status(const SweepReader& reader, bool with_outdated, Format format, std::FILE* out);

// A row for each sweep.
void write_sweep_list(const std::vector<SweepReader>& readers, bool with_outdated, Format format,
                      std::FILE* out);

// "623 completed, 2 failed".
std::string describe_counts(const Counts& counts);

// Whether `sweep resume` would run anything.
bool has_work_left(const StoredSweep& sweep, const Counts& counts);

// A line for each of the largest groups of failures, as in "trials 3, 7: ValueError: ...".
std::vector<std::string> describe_failures(const SweepReader& reader, bool with_outdated);
Value fields_of(const std::vector<FailureGroup>& groups);

}  // namespace sweep
