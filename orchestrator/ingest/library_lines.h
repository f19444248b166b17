#pragma once

// Recognises lines that well-known libraries print in a fixed format.

#include <optional>
#include <string_view>

#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// Whether the line is a warning, part of a traceback, or a log message from a C++ core such as TensorFlow's.
bool is_library_noise(std::string_view line);

// Reads XGBoost's "[0]\tvalid-rmse:0.5" and LightGBM's "[1]\tvalid's l2: 0.2", whose metric becomes valid-l2.
std::optional<ParsedLine> read_boosting_line(std::string_view line);

// Reads CatBoost's "0:\tlearn: 0.6\ttest: 0.7\tbest: 0.7 (0)\ttotal: 20ms".
std::optional<ParsedLine> read_catboost_line(std::string_view line);

// Reads scikit-learn's "Iteration 3, loss = 0.31000000", where an iteration is a pass over the data.
std::optional<ParsedLine> read_scikit_learn_line(std::string_view line);

// Reads a printed dictionary, such as those of Hugging Face's Trainer. If it has no result metric, the parsed
// line is empty.
std::optional<ParsedLine> read_dictionary_line(std::string_view line, const MetricNameClassifier& classifier);

}  // namespace sweep
