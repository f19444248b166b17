#include <csignal>
#include <new>

#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/cli/flags.h"
#include "worker/cli/options.h"
#include "worker/train/trial.h"

int main(int argc, char** argv) {
  constexpr int kExitInputError = 2;
  constexpr int kExitEnvironmentError = 3;
  // Under a file size limit, a write should fail as it does on a full disk rather than end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto flags = worker::parse_flags({argv + 1, argv + argc});
    if (flags) worker::run_trial(worker::make_options(*flags));
    return 0;
  } catch (const worker::InputError& error) {
    worker::print_message(error.what());
    return kExitInputError;
  } catch (const std::bad_alloc&) {
    worker::print_message("out of memory. Use fewer units, a smaller --batch_size or less data");
  } catch (const std::exception& error) {
    worker::print_message(error.what());
  }
  return kExitEnvironmentError;
}
