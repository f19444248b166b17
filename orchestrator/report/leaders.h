#pragma once

#include <cstdio>

#include "orchestrator/report/table.h"
#include "orchestrator/store/query.h"

namespace sweep {

// The ranked trials. The table leaves out constant parameters; CSV and JSON hold everything.
void write_leaders(const SweepReader& reader, const Ranking& ranking, Format format, std::FILE* out);

}  // namespace sweep
