#include "orchestrator/exec/remote/protocol.h"
#include "orchestrator/exec/slurm/replies.h"

// Also what nodes and the orchestrator write for each other, which a shared file system may damage.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace sweep::remote;
  using namespace sweep::slurm;
  const std::string text(data, size);
  // Ids go to scancel, where anything else would be an option.
  const auto check_id = [](const std::string& id) {
    if (id.find_first_not_of("0123456789") != std::string::npos) std::abort();
  };
  for (const int code : {0, 1}) check_id(read_submission({code, text}).job);
  for (const ListedJob& job : read_listing(text, "s-")) {
    check_id(job.id);
    if (job.is_over() && job.is_waiting()) std::abort();
  }
  const JobEnd end{"FAILED", summarize_output(text)};
  if (end.describe().find('\n') != std::string::npos || end.reason() == sweep::Reason::kStopped) std::abort();
  if (const auto event = decode_event(text); event && !decode_event(encode(*event))) std::abort();
  if (const auto request = decode_request(text); request && !decode_request(encode(*request))) std::abort();
  return 0;
}
