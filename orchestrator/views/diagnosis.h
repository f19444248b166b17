#pragma once

#include <cstdio>
#include <map>

#include "orchestrator/analysis/confirmation.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"
#include "orchestrator/views/terminal.h"

namespace sweep {

Diagnosis diagnose(const SweepReader& reader);

// The findings of some trials. In a large sweep they are compared with their neighbours only, to be quick.
std::map<std::int64_t, std::vector<Finding>> findings_by_trial(const SweepReader& reader,
                                                               const std::vector<std::int64_t>& trials);

// The name of the cause that slowed a trial most; null for no findings.
Value worst_cause(const std::vector<Finding>& findings);

Fields fields_of(const Finding& finding);
Fields fields_of(const Diagnosis& diagnosis);

// The figure, the evidence and the advice, folded to the terminal's width.
std::string describe(const Finding& finding, const Terminal& terminal, const std::string& label = "");

// As CSV, only the findings.
void write_diagnosis(const Diagnosis& diagnosis, const std::optional<Confirmation>& confirmation,
                     Format format, std::FILE* out);

}  // namespace sweep
