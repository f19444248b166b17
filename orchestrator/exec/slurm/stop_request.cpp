#include "orchestrator/exec/slurm/stop_request.h"

#include <fcntl.h>

namespace sweep::slurm {

fs::path mailbox_folder(const fs::path& sweep_folder) {
  return sweep_folder / "slurm";
}

bool StopRequest::send() const {
  return try_write(try_open(file_, O_WRONLY).get(), "stop");
}

bool StopRequest::is_pending() const {
  return !try_read_file(file_, 4).value_or("").empty();
}

void StopRequest::clear() const {
  try_open(file_, O_WRONLY | O_CREAT | O_TRUNC);
}

}  // namespace sweep::slurm
