#include "orchestrator/app/stored_trial.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/messages.h"
#include "orchestrator/app/snapshot.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/exec/local/provenance.h"

namespace sweep {

std::vector<std::string> files_changed_since(const LoadedSweep& sweep, const Fields& attempt) {
  std::vector<std::string> changed;
  Fields hashes = field(attempt, "code_hashes").fields();
  if (const Value& hash = field(attempt, "script_hash");
      hashes.empty() && sweep.program.script && !hash.is_null())
    hashes.push_back({sweep.program.script->lexically_relative(sweep.spec.workdir), hash});
  for (const auto& [name, hash] : hashes) {
    const fs::path file = sweep.spec.frozen((sweep.spec.workdir / name).lexically_normal());
    if (FileHash(file).current().value_or(hash.argument()) != hash.argument()) changed.push_back(name);
  }
  return changed;
}

StoredTrial load_stored_trial(const SweepReader& reader, std::int64_t number) {
  const Fields stored = reader.trial(number);
  const std::vector<Fields> attempts = reader.attempts(number);
  LoadedSweep sweep = load_sweep(reader.run_of(number, std::ssize(attempts)).source, Purpose::kRun);
  require_snapshot(sweep.spec);
  for (const std::string& name : files_changed_since(sweep, attempts.back()))
    warn(fmt::format("{} has changed since this trial ran", printable(name)));
  sweep.spec.name = reader.sweep().name;
  Trial trial{.number = number,
              .point = sweep.spec.space.as_written(field(stored, "params").fields()),
              .seed = field(stored, "trial_seed").integer().value_or(0),
              .attempts = 1,
              .repeat = static_cast<int>(field(stored, "trial_repeat").real())};
  return {std::move(sweep), std::move(trial)};
}

}  // namespace sweep
