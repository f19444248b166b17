#pragma once

#include "orchestrator/model/events.h"
#include "orchestrator/model/profile.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// It does nothing for a reading that has no profile.
void insert_profile(Database& database, std::int64_t sweep_id, std::int64_t trial, const UsageReport& reading,
                    bool is_by_step);

// Deletes those that cover any epoch of the range.
void delete_profiles(Database& database, std::int64_t sweep_id, const EpochRange& range);

// See `profile_of_range`. Of a long range, it reads an even spread of the readings.
EpochsProfile load_profile(const SweepReader& reader, const EpochRange& range);

}  // namespace sweep
