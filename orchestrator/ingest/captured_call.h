#pragma once

#include <string_view>

#include "orchestrator/ingest/metric_collector.h"

namespace sweep {

// The source of figures that reads what the hooks capture from a script's libraries. It takes one record,
// whose fields python/cleansweep/_capture/records.py describes, and ignores one that it cannot read.
void read_captured_call(std::string_view record, MetricCollector& collector, Seconds now);

// If the record asks how far the trial has come, this returns the pid of the process that asks.
std::optional<int> progress_asker(std::string_view record);

}  // namespace sweep
