#pragma once

#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/web/packed_curves.h"

namespace sweep {

// How many bytes from the end of each log fit into a page with this many trials.
std::size_t max_log_bytes(std::size_t trials);

// One trial of the page's data, as JSON. If `log_bytes` is 0, it holds nothing that the trial printed.
std::string trial_data(const SweepReader& reader, const ListedTrial& trial,
                       const std::vector<std::string>& parameters, const PackedCurves& curves,
                       std::size_t log_bytes);

}  // namespace sweep
