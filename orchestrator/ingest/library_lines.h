#pragma once

// Lines in the fixed forms of well-known libraries.

#include <optional>
#include <string_view>

#include "orchestrator/ingest/parsed_line.h"
#include "orchestrator/ingest/metric_name_classifier.h"

namespace sweep {

// Warnings, tracebacks, and the logs of TensorFlow's and others' C++ cores.
bool is_library_noise(std::string_view line);

// XGBoost's "[0]\tvalid-rmse:0.5" and LightGBM's "[1]\tvalid's l2: 0.2", which becomes valid-l2.
std::optional<ParsedLine> read_boosting_line(std::string_view line);

// A dictionary with a result in it, as Hugging Face's Trainer prints.
std::optional<ParsedLine> read_dictionary_line(std::string_view line, const Vocabulary& classifier);

}  // namespace sweep
