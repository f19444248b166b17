#pragma once

#include <cstdio>
#include <map>

#include "orchestrator/analysis/confirmation.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"
#include "orchestrator/views/terminal.h"

namespace sweep {

// Runs the doctor over every trial of the sweep.
Diagnosis diagnose(const SweepReader& reader);

// Adds what the stored profiles show: where each slowdown is, and the notes.
void add_profiles(const SweepReader& reader, Diagnosis& diagnosis);

// A time that was estimated from samples, to four digits.
Value rounded_seconds(Seconds seconds);

// The findings of the given trials. To stay fast in a large sweep, each is compared only
// with the trials just before it.
std::map<std::int64_t, std::vector<Finding>> findings_by_trial(const SweepReader& reader,
                                                               const std::vector<std::int64_t>& trials);

// The name of the cause that slowed a trial most; null for no findings.
Value worst_cause(const std::vector<Finding>& findings);
SweepReader::Causes worst_causes(const SweepReader& reader);

// The fields of the JSON output, which users' scripts read.
Fields fields_of(const SlowLine& line, const std::string& function_key);
Fields fields_of(const Finding& finding);
Fields fields_of(const Diagnosis& diagnosis);
Fields fields_of(const Confirmation& confirmation);

// The headline, the evidence and the advice, wrapped to the terminal's width.
std::string describe(const Finding& finding, const Terminal& terminal, const std::string& label = "");

// The output of `sweep doctor`. CSV has only the findings.
void write_diagnosis(const Diagnosis& diagnosis, const std::optional<Confirmation>& confirmation,
                     Format format, std::FILE* out);

// What was examined, as in "40 epochs". It is empty if nothing was timed.
std::string describe_extent(const Diagnosis& diagnosis);

}  // namespace sweep
