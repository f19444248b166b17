#pragma once

#include "orchestrator/base/file.h"

namespace sweep::slurm {

// <sweep folder>/slurm, which holds the mailboxes and the stop request.
fs::path mailbox_folder(const fs::path& sweep_folder);

// A file through which `sweep stop` reaches a run on another login node.
class StopRequest {
 public:
  explicit StopRequest(const fs::path& sweep_folder) : file_(mailbox_folder(sweep_folder) / "stop") {}

  // Asks the run to stop. Returns false if the file cannot be written, as when no Slurm run has created it.
  bool send() const;
  bool is_pending() const;
  void clear() const;

 private:
  fs::path file_;
};

}  // namespace sweep::slurm
