#include "worker/train/trial.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>

#include "orchestrator/base/file.h"
#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/load.h"
#include "worker/nn/tiles.h"
#include "worker/train/checkpoint.h"
#include "worker/train/report.h"
#include "worker/train/trainer.h"
#include "worker/train/weights.h"

namespace worker {
namespace {

using Clock = std::chrono::steady_clock;

// Uses one unbuffered write, so that a killed worker never leaves half a line.
void print(const EpochReport& report) {
  if (!sweep::try_write(STDOUT_FILENO, epoch_line(report))) {
    sweep::throw_system_error("cannot write to standard output");
  }
}

void require_writable(const std::filesystem::path& folder) {
  if (::access((folder / "").c_str(), W_OK | X_OK) == 0) return;
  throw EnvironmentError(
      fmt::format("cannot save weights in {}: {}. Set SWEEP_TRIAL_DIR to a writable folder", folder.string(),
                  std::strerror(errno)));
}

}  // namespace

void run_trial(const Options& options) {
  const std::filesystem::path folder = options.trial_folder.value_or(".");
  if (options.save_weights) require_writable(folder);

  const Dataset data = load_dataset(options.data, options.cache_folder);
  for (const std::string& note : data.table().notes)
    print_message(fmt::format("{}: {}", options.data.source, note));
  Trainer trainer(options.training, data);
  print_message(summary(data, trainer.network()));
  set_thread_count(options.threads);

  Checkpointer checkpointer(options, data.identity(), trainer.state());
  for (std::size_t epoch = checkpointer.restore() + 1; epoch <= options.training.epochs; ++epoch) {
    const Clock::time_point start = Clock::now();
    const EpochResult result = trainer.run_epoch(epoch);
    const std::chrono::duration<double> duration = Clock::now() - start;
    print({epoch, duration.count(), result, data.has_classes(), trainer.network().parameter_count()});
    if (result.diverged()) {
      print_message(
          fmt::format("diverged in epoch {}: the loss is not finite. Try a lower --learning_rate", epoch));
      checkpointer.clear();
      return;
    }
    // Save after printing. In the other order, a kill between the two would leave an epoch unreported.
    if (epoch < options.training.epochs) checkpointer.after_epoch(epoch, duration);
  }
  if (options.save_weights) save_weights(folder / "weights.npz", trainer.network(), data);
  checkpointer.clear();
}

}  // namespace worker
