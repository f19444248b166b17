#include "orchestrator/exec/slurm/agent_main.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/base/environment.h"
#include "orchestrator/base/error.h"
#include "orchestrator/exec/remote/mailbox_agent.h"

namespace sweep::slurm {
namespace {

remote::NodeInfo this_node() {
  const auto step = environment_variable("SLURM_STEP_ID");
  // The first is set only if the job asked for a number. Otherwise the site has chosen one.
  const auto cpus = parse_integer(environment_variable("SLURM_CPUS_PER_TASK")
                                      .value_or(environment_variable("SLURM_CPUS_ON_NODE").value_or("1")));
  return {.name = environment_variable("SLURMD_NODENAME").value_or(host_name()),
          .job = environment_variable("SLURM_JOB_ID").value_or("") + (step ? "." + *step : ""),
          .cpus = static_cast<int>(cpus.value_or(1))};
}

}  // namespace

std::vector<std::string> agent_command(const fs::path& program, const fs::path& mailbox_folder,
                                       const std::string& key, Seconds file_wait) {
  return {program, kAgentFlag, mailbox_folder, key, fmt::format("{}", file_wait)};
}

int agent_main(const std::vector<std::string>& arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return remote::run_mailbox_agent({arguments.at(2), arguments.at(3)}, this_node(),
                                     std::stod(arguments.at(4)))
               ? 0
               : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "sweep on {}: {}\n", host_name(), describe_error(error));
    return 3;
  }
}

}  // namespace sweep::slurm
