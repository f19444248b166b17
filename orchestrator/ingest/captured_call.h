#pragma once

#include <string_view>

#include "orchestrator/ingest/metric_collector.h"

namespace sweep {

// The source of figures that reads what the hooks capture from a script's libraries. It takes one record,
// whose fields python/cleansweep/_capture/records.py describes, and ignores one that it cannot read.
void read_captured_call(std::string_view record, MetricCollector& collector, Seconds now);

}  // namespace sweep
