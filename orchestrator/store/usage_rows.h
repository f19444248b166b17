#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/events.h"
#include "orchestrator/store/database.h"

// A UsageReport as a row of usage_record.
namespace sweep {

const std::string& usage_columns();  // separated by commas
void append_usage(const UsageReport& report, std::vector<Value>& cells);
UsageReport read_usage(const Row& row);  // which begins with those columns

}  // namespace sweep
