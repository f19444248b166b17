#include "orchestrator/app/stored_trial.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/messages.h"
#include "orchestrator/exec/local/provenance.h"

namespace sweep {

StoredTrial load_stored_trial(const SweepReader& reader, std::int64_t number) {
  const Fields stored = reader.trial(number);
  const std::vector<Fields> attempts = reader.attempts(number);
  LoadedSweep sweep = load_sweep(reader.run_of(number, std::ssize(attempts)).source, Purpose::kRun);
  const Value& hash = field(attempts.back(), "script_hash");
  if (!hash.is_null() &&
      FileHash(sweep.program.script).current().value_or(hash.argument()) != hash.argument())
    warn(fmt::format("{} has changed since this trial ran", sweep.program.script->filename().string()));
  sweep.spec.name = reader.sweep().name;
  Trial trial{.number = number,
              .point = sweep.spec.space.as_written(field(stored, "params").fields()),
              .seed = field(stored, "trial_seed").integer().value_or(0),
              .attempts = 1,
              .repeat = static_cast<int>(field(stored, "trial_repeat").real())};
  return {std::move(sweep), std::move(trial)};
}

}  // namespace sweep
